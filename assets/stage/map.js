// A panel of rows as points on a plane, by class. The points glide to each new place.

import { clamp } from "./dom.js";
import { paintLegend } from "./legend.js";
import { Panel } from "./panel.js";
import { listenForPointing } from "./pointing.js";

/** A glide lasts about as long as the wait for the last places did, so that it ends as the next begins. */
const SHORTEST_GLIDE_MS = 150;
const LONGEST_GLIDE_MS = 900;
const PAINT_EVERY_MS = 30;
const LONGEST_LEGEND = 20;

/**
 * A circle, a triangle or a diamond, so that colour is not the only sign of a class.
 * @param {CanvasRenderingContext2D} context @param {number} label @param {number[]} place @param {number} radius
 */
function symbol(context, label, [x, y], radius) {
  const corners = [12, 3, 4][label % 3];
  const reach = corners < 12 ? 1.3 * radius : radius;
  context.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * corner) / corners;
    context.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  context.fill();
}

/** @extends {Panel<MapData>} */
export class MapPanel extends Panel {
  /** @type {number[][]} */
  #from = [];
  /** The points on the canvas, as last painted. @type {number[][]} */
  #places = [];
  #since = 0;
  #duration = SHORTEST_GLIDE_MS;
  #timer = 0;
  /** @type {number | null} */
  #pointed = null;

  /** @param {import("./stage.js").Stage} stage @param {MapData} data */
  constructor(stage, data) {
    super(stage, data);
    this.canvas.tabIndex = 0;
    listenForPointing(this.canvas, {
      indexAt: (x, y) => {
        const distances = this.#places.map(([across, down]) => Math.hypot(across - x, down - y));
        const nearest = Math.min(...distances);
        return nearest < stage.look.size && this.data.rows.length ? distances.indexOf(nearest) : null;
      },
      extent: () => [this.data.rows.length, 10],
      point: (index) => {
        this.#pointed = index;
        if (index === null) stage.point(null);
        else
          stage.point({
            unit: null,
            row: this.data.rows[index],
            box: this.inWindow([...this.#places[index], 8, 8]),
          });
        this.repaint();
      },
      open: () => {},
    });
  }

  get #glided() {
    return Math.min((performance.now() - this.#since) / this.#duration, 1);
  }

  #points() {
    const share = this.#glided;
    return this.data.points.map((point, index) =>
      point.map((to, axis) => to + (1 - share) * ((this.#from[index]?.[axis] ?? to) - to)),
    );
  }

  /** @param {MapData} data */
  update(data) {
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#from = isCalm ? [] : this.#points();
    this.#duration = clamp(performance.now() - this.#since, SHORTEST_GLIDE_MS, LONGEST_GLIDE_MS);
    this.#since = performance.now();
    super.update(data);
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      if (this.#glided === 1) clearInterval(this.#timer);
      this.repaint();
    }, PAINT_EVERY_MS);
  }

  describe() {
    return `${this.data.points.length} rows of ${new Set(this.data.classes).size} classes. The arrow keys point at one.`;
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look */
  paint(context, { size, text }) {
    const { legend, classes } = this.data;
    const entries = legend.length > LONGEST_LEGEND ? [] : legend;
    const top = paintLegend(
      context,
      entries,
      { width: this.width, size, symbolWidth: 0.7 * size },
      (entry, x, y) => {
        context.fillStyle = entry.colour;
        symbol(context, legend.indexOf(entry), [x + 0.35 * size, y], 0.33 * size);
      },
    );
    const radius = clamp(Math.min(this.width, this.height) / 110, 2, 6);
    const [across, down] = [this.width / 2 - 2 * radius, (this.height - top) / 2 - 2 * radius];
    this.#places = this.#points().map(([x, y]) => [
      this.width / 2 + x * across,
      (top + this.height) / 2 - y * down,
    ]);
    this.#places.forEach((place, index) => {
      context.fillStyle = legend[classes[index]].colour;
      symbol(context, classes[index], place, radius);
    });
    const pointed = this.#places[this.#pointed ?? -1];
    if (pointed) {
      Object.assign(context, { strokeStyle: text, lineWidth: 2 });
      context.strokeRect(pointed[0] - 2 * radius, pointed[1] - 2 * radius, 4 * radius, 4 * radius);
    }
  }
}
