// The floor, the places and objects, the robots, and the chosen one's way. The page's y points down.
import { $, changed, fill, list, setAttribute, setText, svg, textScale } from "./dom.js";
import { floorPicture } from "./floor.js";
import { Viewport } from "./viewport.js";
import { robotName } from "./words.js";

const viewport = new Viewport($("map"), "The map", false, $("map-tools"));
const [floor, things, way, robots, names] = Array.from({ length: 5 }, () => svg("g"));
viewport.content.append(floor, things, way, robots, names);
const dark = matchMedia("(prefers-color-scheme: dark)");
// The names of more robots than this would hide the map.
const CROWD = 8;
let floorsAsked = 0;
let labelled = [];
let movers = [];

const degrees = (radians) => (radians * 180) / Math.PI;
const pin = (kind, [x, y], ...children) =>
  svg("g", { class: kind, transform: `translate(${x} ${-y})` }, svg("g", { class: "pin" }, children));
const isOnMap = (at) =>
  Array.isArray(at) && at.slice(0, 2).every(Number.isFinite) && ["", "map", undefined].includes(at[3]);

export function showMap(chosen, everyone) {
  const { robot, pose, map, library } = chosen;
  const route = pose?.live === false ? [] : chosen.route;
  const configured = (library?.places ?? []).filter(({ at }) => isOnMap(at));
  const isNew = ({ kind, name }) => kind !== "place" || !configured.some((place) => place.name === name);
  const marks = [...configured.map((place) => ({ ...place, kind: "place" })), ...(chosen.marks ?? []).filter(isNew)];
  const here = everyone.filter((each) => each.pose && (each === chosen || (map && each.pose.map === map.id)));
  if (changed($("map"), robot.name)) viewport.reset();
  showFloor(robot.name, map);
  fill(things, marks, () => marks.map(mark));
  fill(way, route, () => (route?.length ? wayTo(route) : []));
  showRobots([...here.filter((each) => each !== chosen), ...here.filter((each) => each === chosen)], chosen);
  const box = boxAround(
    map ? corners(map) : [...marks, ...here.map((each) => each.pose)].map(({ at }) => at),
    map ? 0 : 2,
  );
  if (changed(viewport, box)) viewport.show(box);
  labelled = marks.filter(({ name, kind }) => name && kind !== "obstacle");
  const named = here.length > CROWD ? here.filter((each) => each === chosen) : here;
  movers = named.map((each) => ({ at: each.pose.at, name: here.length > 1 ? robotName(each.robot.name) : "" }));
  showLabels();
  const isOneOfCopies = robot.simulated && here.length > 1;
  const copies = `Each simulated robot has its own copy of this floor. The items are ${robotName(robot.name)}'s.`;
  const notes = [whereabouts(pose, route), map === null && "No map has arrived.", isOneOfCopies && copies];
  setText($("map-note"), notes.filter(Boolean).join(" "));
}

function whereabouts(pose, route) {
  if (!pose) return "The robot's position is unknown.";
  const point = (at) =>
    `(${at
      .slice(0, 2)
      .map((metres) => (Math.round(10 * metres) / 10).toFixed(1))
      .join(", ")})`;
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
  return [
    [0, 0],
    [width, 0],
    [0, height],
    [width, height],
  ].map(([u, v]) => [x + u * cos - v * sin, y + u * sin + v * cos]);
}

function boxAround(points, room) {
  const ends = (values) => {
    const [low, high] = [Math.min(...values) - room, Math.max(...values) + room];
    return !values.length ? [-2, 2] : room ? [Math.floor(low), Math.ceil(high)] : [low, high];
  };
  const [[left, right], [top, bottom]] = [ends(points.map(([x]) => x)), ends(points.map(([, y]) => -y))];
  return [left, top, right, bottom];
}

function mark({ kind, at, color, radius }) {
  if (kind === "obstacle") return svg("circle", { class: kind, cx: at[0], cy: -at[1], r: radius });
  const cube = { x: -6, y: -6, width: 12, height: 12, rx: 2, fill: `rgb(${color})` };
  return pin(kind, at, kind === "place" ? svg("circle", { r: 6 }) : svg("rect", cube));
}

function showLabels() {
  if (!changed($("map-card"), [labelled, movers, viewport.scale])) return;
  const labels = placedLabels(viewport.scale, 16 * textScale());
  fill(names, labels, () => labels.map(({ kind, at, name, x, y }) => pin(kind, at, svg("text", { x, y }, name))));
}

/** Each label takes the nearest spot that is free. One that finds none shows when the map is zoomed. */
function placedLabels(scale, line) {
  const around = ([x, y], width, height, dx = 0, dy = 0) => ({
    x: x * scale + dx,
    y: dy - y * scale,
    width,
    height,
    dx,
    dy,
  });
  const widthOf = (name) => 0.48 * line * name.length;
  const taken = labelled.map(({ at }) => around(at, 14, 14));
  const robotBoxes = movers.flatMap(({ at, name }) => [
    around(at, 30, 30),
    around(at, 1.2 * widthOf(name), line, 0, -21 - line / 3),
  ]);
  return labelled.flatMap(({ kind, name, at }) => {
    const spots = spotsFor(kind, widthOf(name), line).map(([dx, dy]) => around(at, widthOf(name), line, dx, dy));
    // A place's label does not jump about as robots pass.
    const obstacles = kind === "place" ? taken : [...taken, ...robotBoxes];
    const spot = spots.find((each) => !obstacles.some((other) => overlap(each, other)));
    if (!spot) return [];
    taken.push(spot);
    return [{ kind, at, name, x: spot.dx, y: spot.dy + 0.3 * line }];
  });
}

/** From a pin to the middle of its label. A place's label leaves room for a robot that stands there. */
function spotsFor(kind, width, height) {
  const [beside, clear] = [width / 2 + 10, height / 2 + (kind === "place" ? 16 : 9)];
  const further = [1, 2, 3].flatMap((rows) => [
    [0, -clear - rows * height],
    [0, clear + rows * height],
  ]);
  const [above, below] = [
    [0, -clear],
    [0, clear],
  ];
  return [...(kind === "place" ? [below, above] : [above, below]), [beside, 0], [-beside, 0], ...further];
}

const overlap = (a, b) =>
  2 * Math.abs(a.x - b.x) < a.width + b.width - 1 && 2 * Math.abs(a.y - b.y) < a.height + b.height - 1;

function wayTo(route) {
  const points = route.map(([x, y]) => `${x},${-y}`).join(" ");
  return [
    svg("polyline", { class: "route", points }),
    pin("goal", route.at(-1), svg("circle", { r: 12 }), svg("circle", { r: 4 })),
  ];
}

function showRobots(here, chosen) {
  const isCrowd = here.length > CROWD;
  const arrow = "M9 0L-6 7L-3 0L-6 -7Z";
  const make = () =>
    svg(
      "g",
      {},
      svg("g", { class: "pin" }, svg("circle", { r: 15 }), svg("path", { d: arrow }), svg("text", { y: -21 })),
    );
  list(
    robots,
    here,
    ({ robot }) => robot.name,
    make,
    (element, each) => {
      const {
        at: [x, y, yaw],
        live,
      } = each.pose;
      if (!changed(element, [each.pose, each === chosen, here.length])) return;
      setAttribute(element, "class", `robot ${each === chosen ? "chosen" : ""} ${live ? "" : "lost"}`);
      element.style.transform = `translate(${x}px, ${-y}px)`;
      element.querySelector("path").setAttribute("transform", `rotate(${-degrees(yaw)})`);
      const words = [
        here.length > 1 && (!isCrowd || each === chosen) && robotName(each.robot.name),
        !live && "last seen",
      ];
      setText(element.querySelector("text"), words.filter(Boolean).join(", "));
    },
  );
}

viewport.frame.addEventListener("rescale", showLabels);
