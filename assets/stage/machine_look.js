// What the machine's two drawings share: their colours, their numbers and a pattern of pixels.

import { box } from "./svg.js";

export const [ON, OFF, RIM] = ["#ffd54a", "#2a2d36", "#8a8f98"];
/** As in the mosaics, red excites and blue holds back. */
export const [POSITIVE, NEGATIVE] = ["#dd5236", "#3b8fd6"];
export const [ACCENT, MARK] = ["#2f7fe0", "#e08a00"];

/** @param {number} value */
export function signed(value) {
  const digits = Math.abs(value).toFixed(2);
  return Number(digits) ? (value < 0 ? "−" : "+") + digits : digits;
}

/** @param {number} share */
export function percent(share, digits = 0) {
  return `${(100 * share).toFixed(digits)} %`;
}

/** Between the colours of off and on. @param {number} value */
export function glow(value) {
  const channel = (/** @type {string} */ colour, /** @type {number} */ at) =>
    Number.parseInt(colour.slice(at, at + 2), 16);
  const share = Math.max(0, Math.min(value, 1));
  return `rgb(${[1, 3, 5].map((at) => Math.round(share * channel(ON, at) + (1 - share) * channel(OFF, at)))})`;
}

/** The centres of an image's pixels, in reading order. @param {number[]} shape @param {number[]} square Its centre and side. */
export function pixelPlaces([lines, columns], [x, y, side]) {
  const pitch = side / Math.max(lines, columns);
  const place = (/** @type {number} */ pixel) => [
    x + ((pixel % columns) + 0.5 - columns / 2) * pitch,
    y + (Math.floor(pixel / columns) + 0.5 - lines / 2) * pitch,
  ];
  return { pitch, place };
}

/** @param {number[]} pattern @param {number[]} shape @param {number[]} square Its centre and side. */
export function thumbnail(pattern, shape, square) {
  const { pitch, place } = pixelPlaces(shape, square);
  return pattern.map((value, pixel) => {
    const [x, y] = place(pixel);
    return box(x, y, pitch, pitch, { fill: glow(value), stroke: RIM, "stroke-width": 0.6 });
  });
}
