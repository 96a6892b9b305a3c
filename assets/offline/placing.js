// A drawing with the dataset's size, centre, pen and values, as `drawing_row` in rbmcore/probes/inputs.py.

import { element } from "../stage/dom.js";

/** Strokes are drawn about this many pixels wide, and averaged down. */
const CANVAS = 280;
const sheet = element("canvas");

/** Each pixel's share of ink. @param {number[][][]} lines In pixels of the image. @param {ImageLayout} layout */
function stroked(lines, { shape: [height, width], pen }) {
  const zoom = Math.max(1, Math.floor(CANVAS / Math.max(height, width)));
  Object.assign(sheet, { width: width * zoom, height: height * zoom });
  const context = /** @type {CanvasRenderingContext2D} */ (
    sheet.getContext("2d", { willReadFrequently: true })
  );
  context.scale(zoom, zoom);
  Object.assign(context, { lineWidth: pen, lineCap: "round", lineJoin: "round" });
  for (const line of lines) {
    context.moveTo(line[0][0], line[0][1]);
    for (const [across, down] of line) context.lineTo(across + 1e-3, down); // or a dot would not show
  }
  context.stroke();
  const { data } = context.getImageData(0, 0, sheet.width, sheet.height);
  const image = new Float64Array(height * width);
  for (let at = 0; at < data.length / 4; at++) {
    const [line, column] = [Math.floor(at / sheet.width / zoom), Math.floor((at % sheet.width) / zoom)];
    image[line * width + column] += data[4 * at + 3] / (255 * zoom * zoom);
  }
  return image;
}

/** Across and down. @param {Float64Array} image @param {number} width */
function centreOfMass(image, width) {
  const mass = image.reduce((sum, ink) => sum + ink);
  return [
    image.reduce((sum, ink, at) => sum + ink * (at % width), 0) / mass,
    image.reduce((sum, ink, at) => sum + ink * Math.floor(at / width), 0) / mass,
  ];
}

/** @param {number[][][]} strokes Points from 0 to 1, and at least one. @param {ImageLayout} layout */
export function drawingRow(strokes, layout) {
  const [height, width] = layout.shape;
  const [points, centre] = [strokes.flat(), layout.centre.toReversed()];
  const low = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
  const high = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis])));
  const room = [width, height].map((side) => Math.max(Math.min(side, layout.size) - layout.pen, 1));
  const scale = Math.min(...room.map((side, axis) => side / Math.max(high[axis] - low[axis], 0.02)));
  const place = (/** @type {number[]} */ shift) => {
    const moved = (/** @type {number} */ value, /** @type {number} */ axis) =>
      (value - (low[axis] + high[axis]) / 2) * scale + centre[axis] + 0.5 + shift[axis];
    return stroked(
      strokes.map((stroke) => stroke.map((point) => point.map(moved))),
      layout,
    );
  };
  let image = place([0, 0]);
  if (layout.by_mass && image.some(Boolean)) {
    image = place(centreOfMass(image, width).map((found, axis) => centre[axis] - found));
  }
  const half = 0.5 * Math.max(...image, 1e-6);
  if (layout.binary) image = image.map((ink) => Number(ink >= half));
  return image.map((ink) => layout.paper + ink * (layout.ink - layout.paper));
}
