// An occupancy grid as a picture, in the colours of the theme. Its first row is the top one.
import { call } from "./api.js";

const UNKNOWN_ABOVE = 100;

function color(name) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  return [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
}

export async function floorPicture(robot, { id, width, height }) {
  const response = await call("GET", "map", { robot });
  if (response.headers.get("Map-Id") !== id) throw new Error("the map has changed");
  return pictureOf(new Uint8Array(await response.arrayBuffer()), width, height);
}

export function pictureOf(cells, width, height) {
  const [free, wall] = [color("--floor"), color("--wall")];
  const shades = new Uint8ClampedArray(4 * 256);
  for (let level = 0; level <= UNKNOWN_ABOVE; level++) {
    shades.set([...free.map((part, i) => part + ((wall[i] - part) * level) / 100), 255], 4 * level);
  }
  const palette = new Uint32Array(shades.buffer);
  const pixels = new Uint32Array(cells.length).map((_, index) => palette[cells[index]]);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  return canvas.toDataURL();
}
