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

/**
 * A mosaic's tiles at their places on a canvas. It paints them all with one copy of pixels, which takes a
 * fraction of the time that drawing each tile would.
 */
export class TileImage {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {MosaicData} mosaic
   * @param {number[][]} places Each tile's left, top, width and height, in the context's units.
   * @param {string} background As getComputedStyle gives it: "rgb(1, 2, 3)".
   */
  constructor(context, mosaic, places, background) {
    const { a: scale, e: left, f: top } = context.getTransform();
    const [x, y] = places[0];
    /**
     * For each pixel along one axis, the mosaic's pixel that it shows, or -1 between tiles.
     * @param {number[]} tiles Those of one line or one column. @param {0 | 1} axis
     */
    const sources = (tiles, axis) => {
      /** @type {number[]} */
      const found = [];
      for (const index of tiles) {
        const [place, source] = [places[index], tileSource(mosaic, index)];
        const length = Math.max(Math.round(place[axis + 2] * scale), 1);
        while (found.length < Math.round((place[axis] - places[0][axis]) * scale)) found.push(-1);
        found.length = Math.round((place[axis] - places[0][axis]) * scale);
        for (let at = 0; at < length; at++) {
          found.push(source[axis] + Math.floor(((at + 0.5) * source[axis + 2]) / length));
        }
      }
      return Int32Array.from(found);
    };
    /** @param {number} length @param {number} step */
    const every = (length, step) => Array.from({ length }, (_, at) => at * step);
    this.across = sources(every(mosaic.columns, 1), 0);
    this.down = sources(every(mosaic.lines, mosaic.columns), 1);
    this.image = new ImageData(this.across.length, this.down.length);
    this.context = context;
    this.corner = [Math.round(left + x * scale), Math.round(top + y * scale)];
    const [red, green, blue] = (background.match(/[\d.]+/g) ?? []).map(Number);
    this.background = new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer)[0];
  }

  /** @param {MosaicData} mosaic One of the same shape. @param {Uint32Array} palette */
  paint({ pixels, width }, palette) {
    const { across, down, background } = this;
    const colours = new Uint32Array(this.image.data.buffer);
    for (let y = 0, at = 0; y < down.length; y++, at += across.length) {
      if (down[y] < 0) colours.fill(background, at, at + across.length);
      else if (down[y] === down[y - 1]) colours.copyWithin(at, at - across.length, at);
      else {
        const line = down[y] * width;
        for (let x = 0; x < across.length; x++) {
          colours[at + x] = (across[x] >= 0 && palette[pixels[line + across[x]]]) || background;
        }
      }
    }
    this.context.putImageData(this.image, this.corner[0], this.corner[1]);
  }
}
