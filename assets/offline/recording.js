// Reading a recording out of the page. Frames are put together from its tiles only when they are shown.

import { tileSource } from "../stage/tiles.js";
import { decode } from "../stage/wire.js";

const CLEAR = 255;

/** What `embedded` in rbmcore/offline/recording.py wrote into an element. @param {Element} holder @returns {Promise<any>} */
export async function unpack(holder) {
  const letters = atob(holder.textContent ?? "");
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return decode(await new Response(stream).arrayBuffer());
}

/** @param {MosaicData} mosaic @param {number} index @param {Uint8Array} shades */
export function putTile(mosaic, index, shades) {
  const [left, top, width, height] = tileSource(mosaic, index);
  for (let line = 0; line < height; line++) {
    mosaic.pixels.set(shades.subarray(line * width, (line + 1) * width), (top + line) * mosaic.width + left);
  }
}

export class Recording {
  #starts = [0];
  #data;

  /** @param {RecordingData} data */
  constructor(data) {
    this.#data = data;
    this.stops = data.stops;
    this.palettes = data.palettes;
    this.views = data.stops[0].views.map(([title]) => title);
    let end = 0;
    for (const length of new Uint32Array(data.lengths.slice().buffer)) {
      end += length;
      this.#starts.push(end);
    }
  }

  /** @param {number} number */
  #json(number) {
    return JSON.parse(this.#data.texts[number]);
  }

  /** @param {number} number */
  #tile(number) {
    return this.#data.tiles.subarray(this.#starts[number], this.#starts[number + 1]);
  }

  /** @param {{ form: number, tiles: number[] }} stored @returns {MosaicData} */
  #mosaic({ form, tiles }) {
    const mosaic = this.#json(form);
    mosaic.pixels = new Uint8Array(mosaic.width * mosaic.height).fill(CLEAR);
    for (const [index, tile] of tiles.entries()) putTile(mosaic, index, this.#tile(tile));
    return mosaic;
  }

  /** The stop that lies nearest to an epoch. @param {number} epoch */
  nearest(epoch) {
    const distances = this.stops.map((stop) => Math.abs(stop.epoch - epoch));
    return distances.indexOf(Math.min(...distances));
  }

  /** With the panels' numbers in place of the panels. @param {number} stop @param {number} view @returns {Omit<Frame, "panels"> & { panels: number[] }} */
  frame(stop, view) {
    return this.#json(this.stops[stop].views[view][1]);
  }

  /** @param {number} number @returns {PanelData} */
  panel(number) {
    const panel = this.#json(number);
    return panel.mosaic ? { ...panel, mosaic: this.#mosaic(panel.mosaic) } : panel;
  }

  /** @param {number} number */
  isChart(number) {
    return this.#json(number).kind === "curves";
  }

  /** @param {number} stop @param {Wanted} wanted @returns {Answer | null} */
  answer(stop, { unit, row }) {
    const { units, rows } = this.stops[stop];
    const found = unit === null ? rows.find(([one]) => one === row) : units.find(([one]) => one === unit);
    if (!found) return null;
    const answer = this.#json(found[1]);
    for (const picture of answer.pictures) picture.mosaic = this.#mosaic(picture.mosaic);
    return { ...answer, activity: answer.activity === null ? null : this.#tile(answer.activity) };
  }
}
