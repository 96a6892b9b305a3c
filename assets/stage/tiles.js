// Turning a mosaic's shades into colours, and finding its tiles.

import { contextOf } from "./dom.js";

/**
 * Paints a mosaic on `canvas`, a pixel for a pixel.
 * @param {HTMLCanvasElement} canvas
 * @param {MosaicData} mosaic
 * @param {Uint32Array} palette
 */
export function colourIn(canvas, { pixels, width, height }, palette) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  const colours = new Uint32Array(image.data.buffer);
  for (let at = 0; at < colours.length; at++) colours[at] = palette[pixels[at]];
  contextOf(canvas).putImageData(image, 0, 0);
}

/** A tile's left, top, width and height among the pixels. @param {MosaicData} mosaic @param {number} index */
export function tileSource({ width, height, lines, columns, strips }, index) {
  if (strips) return [0, index, width, 1];
  const across = (width + 1) / columns;
  const down = (height + 1) / lines;
  return [(index % columns) * across, Math.floor(index / columns) * down, across - 1, down - 1];
}

/** One tile as a mosaic of its own. @param {MosaicData} mosaic @param {number} index @returns {MosaicData} */
export function oneTile(mosaic, index) {
  const [left, top, width, height] = tileSource(mosaic, index);
  const pixels = new Uint8Array(width * height);
  for (let line = 0; line < height; line++) {
    const start = (top + line) * mosaic.width + left;
    pixels.set(mosaic.pixels.subarray(start, start + width), line * width);
  }
  return { ...mosaic, pixels, width, height, lines: 1, columns: 1 };
}
