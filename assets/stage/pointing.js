// Pointing at one of a panel's tiles or points, by mouse, finger or arrow keys.

import { clamp } from "./dom.js";

/**
 * A mouse points by hovering and opens by a click. A finger points by a tap, and opens by a second.
 * @param {HTMLCanvasElement} canvas
 * @param {object} panel
 * @param {(x: number, y: number) => number | null} panel.indexAt
 * @param {() => [number, number]} panel.extent How many items there are, and how many on a line.
 * @param {(index: number | null) => void} panel.point
 * @param {(index: number) => void} panel.open
 */
export function listenForPointing(canvas, { indexAt, extent, point, open }) {
  /** @type {number | null} */
  let pointed = null;
  let isTouch = false;
  /** @param {number | null} index */
  const move = (index) => {
    if (index !== pointed) point(index);
    pointed = index;
  };
  canvas.addEventListener("pointerdown", (event) => {
    isTouch = event.pointerType === "touch";
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") move(indexAt(event.offsetX, event.offsetY));
  });
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || move(null));
  canvas.addEventListener("blur", () => move(null));
  canvas.addEventListener("click", (event) => {
    const index = indexAt(event.offsetX, event.offsetY);
    if (index !== null && (index === pointed || !isTouch)) open(index);
    move(index);
  });
  canvas.addEventListener("keydown", (event) => {
    const [count, across] = extent();
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
    if (step && count) move(pointed === null ? 0 : clamp(pointed + step, 0, count - 1));
    else if (event.key === "Enter" && pointed !== null) open(pointed);
    else if (event.key === "Escape") move(null);
    else return;
    event.preventDefault();
  });
}
