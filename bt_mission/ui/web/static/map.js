// The floor, the places and objects, the robots, and the chosen one's way. The page's y points down.
import { $, changed, fill, list, setAttribute, setText, svg } from "./dom.js";
import { floorPicture } from "./floor.js";
import { Viewport } from "./viewport.js";
import { robotName } from "./words.js";

const viewport = new Viewport($("map"), "The map");
const [floor, things, way, robots, names] = Array.from({ length: 5 }, () => svg("g"));
viewport.content.append(floor, things, way, robots, names);
const dark = matchMedia("(prefers-color-scheme: dark)");
// The names of more robots than this would hide the map.
const CROWD = 8;
let floorsAsked = 0;

const degrees = (radians) => (radians * 180) / Math.PI;
const pin = (kind, [x, y], ...children) =>
  svg("g", { class: kind, transform: `translate(${x} ${-y})` }, svg("g", { class: "pin" }, children));
const isOnMap = (at) => Array.isArray(at) && at.slice(0, 2).every(Number.isFinite) && ["", "map", undefined].includes(at[3]);

export function showMap(chosen, everyone) {
  const { robot, pose, map, library } = chosen;
  const route = pose?.live === false ? [] : chosen.route;
  const configured = (library?.places ?? []).filter(({ at }) => isOnMap(at));
  const isNew = ({ kind, name }) => kind !== "place" || !configured.some((place) => place.name === name);
  const marks = [...configured.map((place) => ({ ...place, kind: "place" })), ...(chosen.marks ?? []).filter(isNew)];
  const here = everyone.filter((each) => each.pose && (each === chosen || (map && each.pose.map === map.id)));
  showFloor(robot.name, map);
  fill(things, marks, () => marks.map(mark));
  fill(way, route, () => route?.length ? wayTo(route) : []);
  showRobots([...here.filter((each) => each !== chosen), ...here.filter((each) => each === chosen)], chosen);
  const box = boxAround(map ? corners(map) : [...marks, ...here.map((each) => each.pose)].map(({ at }) => at), map ? 0 : 2);
  if (changed(viewport, box)) viewport.show(box);
  fill(names, [marks, box], () => marks.map((each) => label(each, box)));
  setText($("map-note"), [whereabouts(pose, route), map === null && "No map has arrived."].filter(Boolean).join(" "));
}

function whereabouts(pose, route) {
  if (!pose) return "The robot's position is unknown.";
  const point = (at) => `(${at.slice(0, 2).map((metres) => (Math.round(10 * metres) / 10).toFixed(1)).join(", ")})`;
  if (!pose.live) return `The robot's position is unknown. It was last seen at ${point(pose.at)}.`;
  const goal = route?.length ? `, on its way to ${point(route.at(-1))}` : "";
  return `At ${point(pose.at)}${goal}.${pose.exact ? "" : " This is by odometry alone, and may not match the map."}`;
}

function showFloor(robot, map) {
  if (!changed(floor, [map, dark.matches])) return;
  const turn = ++floorsAsked;
  if (!map) return floor.replaceChildren();
  const [x, y, yaw] = map.origin;
  const transform = `scale(1 -1) translate(${x} ${y}) rotate(${degrees(yaw)}) scale(${map.resolution})`;
  const image = svg("image", { width: map.width, height: map.height, transform });
  // A map that grows as the robot explores must not flicker, but another robot's must not linger.
  if (changed(viewport.content, robot)) floor.replaceChildren();
  floorPicture(robot, map).then(
    (picture) => {
      image.setAttribute("href", picture);
      if (turn === floorsAsked) floor.replaceChildren(image);
    },
    () => setTimeout(() => changed(floor, "to be tried again"), 1000),
  );
}

function corners({ origin: [x, y, yaw], width, height, resolution }) {
  const [cos, sin] = [Math.cos(yaw) * resolution, Math.sin(yaw) * resolution];
  return [[0, 0], [width, 0], [0, height], [width, height]].map(([u, v]) => [x + u * cos - v * sin, y + u * sin + v * cos]);
}

function boxAround(points, room) {
  const ends = (values) => {
    const [low, high] = [Math.min(...values) - room, Math.max(...values) + room];
    return !values.length ? [-2, 2] : room ? [Math.floor(low), Math.ceil(high)] : [low, high];
  };
  const [[left, right], [top, bottom]] = [ends(points.map(([x]) => x)), ends(points.map(([, y]) => -y))];
  return [left, top, right, bottom];
}

function mark({ kind, at, color }) {
  const cube = { x: -6, y: -6, width: 12, height: 12, rx: 2, fill: `rgb(${color})` };
  return pin(kind, at, kind === "place" ? svg("circle", { r: 6 }) : svg("rect", cube));
}

function label({ kind, name, at }, [left, , right]) {
  const isAtRightEdge = at[0] > right - 0.2 * (right - left);
  const beside = isAtRightEdge ? { y: -18 } : { x: 14, y: -4, class: "beside" };
  return pin(kind, at, svg("text", kind === "place" ? { y: 28 } : beside, name));
}

function wayTo(route) {
  const points = route.map(([x, y]) => `${x},${-y}`).join(" ");
  return [svg("polyline", { class: "route", points }), pin("goal", route.at(-1), svg("circle", { r: 12 }), svg("circle", { r: 4 }))];
}

function showRobots(here, chosen) {
  const isCrowd = here.length > CROWD;
  const arrow = "M9 0L-6 7L-3 0L-6 -7Z";
  const make = () => svg("g", {}, svg("g", { class: "pin" }, svg("circle", { r: 15 }), svg("path", { d: arrow }), svg("text", { y: -21 })));
  list(robots, here, ({ robot }) => robot.name, make, (element, each) => {
    const { at: [x, y, yaw], live } = each.pose;
    if (!changed(element, [each.pose, each === chosen, here.length])) return;
    setAttribute(element, "class", `robot ${each === chosen ? "chosen" : ""} ${live ? "" : "lost"}`);
    element.style.transform = `translate(${x}px, ${-y}px)`;
    element.querySelector("path").setAttribute("transform", `rotate(${-degrees(yaw)})`);
    const words = [here.length > 1 && (!isCrowd || each === chosen) && robotName(each.robot.name), !live && "last seen"];
    setText(element.querySelector("text"), words.filter(Boolean).join(", "));
  });
}
