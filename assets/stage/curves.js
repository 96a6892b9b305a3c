// A panel of curves against epochs. Pointing reads their values, and dragging rewinds the pictures.

import { clamp } from "./dom.js";
import { paintLegend } from "./legend.js";
import { Panel } from "./panel.js";

const DASHES = { solid: [], dashed: [7, 4], dotted: [2, 3], faint: [] };
const WIDTHS = { solid: 2.5, dashed: 2.2, dotted: 2, faint: 1.5 };
const CURSOR = "#e08a00";

/** @param {CanvasRenderingContext2D} context @param {LineData} line @param {number} size */
function useStyle(context, { colour, style }, size) {
  context.strokeStyle = context.fillStyle = colour;
  context.lineWidth = (WIDTHS[style] * size) / 13;
  context.lineJoin = "round";
  context.globalAlpha = style === "faint" ? 0.55 : 1;
  context.setLineDash(DASHES[style]);
}

/** @param {CanvasRenderingContext2D} context @param {number[][]} points */
function stroke(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius */
function dot(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/** The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`. @param {number} least */
function roundStep(least) {
  const size = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return size * ([1, 2, 5].find((rung) => rung * size >= least) ?? 10);
}

/** @extends {Panel<CurvesData>} */
export class CurvesPanel extends Panel {
  #plot = { left: 0, right: 1, top: 0, bottom: 1 };

  /** @param {import("./stage.js").Stage} stage @param {CurvesData} data */
  constructor(stage, data) {
    super(stage, data);
    const { canvas } = this;
    canvas.tabIndex = 0;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const { left, right } = this.#plot;
      const epoch = Math.round(clamp((event.offsetX - left) / (right - left), 0, 1) * this.data.end);
      if (canvas.hasPointerCapture(event.pointerId)) stage.rewind(epoch);
      this.#read(epoch);
    };
    canvas.addEventListener("pointermove", follow);
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0) canvas.setPointerCapture(event.pointerId);
      if (event.pointerType !== "touch") follow(event); // a finger may only mean to scroll
    });
    canvas.addEventListener("pointerup", follow);
    for (const type of ["pointerleave", "blur"]) canvas.addEventListener(type, () => stage.card.hide());
    canvas.addEventListener("keydown", (event) => {
      const [at, step] = [stage.epoch, Math.ceil(this.data.end / 60)];
      const epoch = { ArrowLeft: Math.ceil(at) - step, ArrowRight: at + step, Home: 0, End: Infinity }[
        event.key
      ];
      if (epoch === undefined) return;
      event.preventDefault();
      stage.rewind(Math.max(epoch, 0));
      this.#read(stage.epoch);
    });
  }

  /** @param {number} value */
  #text(value) {
    const { unit, step } = this.data.axis;
    return value.toFixed(unit ? 1 : clamp(2 - Math.floor(Math.log10(step)), 0, 6)) + unit;
  }

  /** Each line's last value up to `epoch`. @param {number} epoch @returns {[string, string][]} */
  #values(epoch) {
    return this.data.lines.flatMap(({ name, points }) => {
      const point = points.findLast(([at]) => at <= epoch);
      return point ? [[name, this.#text(point[1])]] : [];
    });
  }

  /** @param {number} pointedAt */
  #read(pointedAt) {
    const epoch = Math.min(pointedAt, Math.floor(this.stage.latestEpoch));
    const marks = this.data.marks.filter(
      ([at]) => Math.abs(at - pointedAt) <= Math.max(this.data.end / 60, 0.5),
    );
    const box = this.inWindow([this.#x(pointedAt), this.#plot.top, 1, 1]);
    const text = marks.map(([at, label]) => `Epoch ${Number(at.toFixed(1))}: ${label}.`).join(" ");
    this.stage.card.showValues(
      box,
      `Epoch ${epoch}`,
      this.#values(epoch),
      text || "Drag to rewind the pictures.",
    );
  }

  describe() {
    const values = this.#values(Infinity).map((pair) => pair.join(" "));
    return `Latest: ${values.join(", ")}. The left and right keys rewind the pictures, and End returns.`;
  }

  /** @param {number} epoch */
  #x(epoch) {
    return this.#plot.left + (epoch / this.data.end) * (this.#plot.right - this.#plot.left);
  }

  /** @param {number} value */
  #y(value) {
    const { low, high } = this.data.axis;
    return this.#plot.bottom - ((value - low) / (high - low)) * (this.#plot.bottom - this.#plot.top);
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look */
  paint(context, look) {
    const { lines, best } = this.data;
    const { size } = look;
    const named = lines.filter((line) => line.name);
    const room = { width: this.width, size, symbolWidth: 1.3 * size };
    const legend = paintLegend(context, named, room, (line, x, y) => {
      useStyle(context, line, size);
      stroke(context, [
        [x, y],
        [x + room.symbolWidth, y],
      ]);
    });
    this.#paintAxes(context, look, legend + 0.6 * size);
    const { left, right, top, bottom } = this.#plot;

    context.save();
    context.beginPath();
    context.rect(left - size, top - size, right - left + 2 * size, bottom - top + size + 1);
    context.clip();
    for (const line of lines.toReversed()) {
      const points = line.points.map(([epoch, value]) => [this.#x(epoch), this.#y(value)]);
      useStyle(context, line, size);
      stroke(context, points);
      if (points.length === 1) dot(context, points[0][0], points[0][1], 0.25 * size);
    }
    if (best) dot(context, this.#x(best[0]), this.#y(best[1]), 0.35 * size);
    context.restore();
    this.#paintMarks(context, look);
    if (this.stage.rewound !== null) {
      Object.assign(context, { strokeStyle: CURSOR, lineWidth: 2.5 });
      stroke(context, [
        [this.#x(this.stage.rewound), top],
        [this.#x(this.stage.rewound), bottom],
      ]);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look @param {number} top */
  #paintAxes(context, { size, grid }, top) {
    const { axis, end } = this.data;
    const count = Math.round((axis.high - axis.low) / axis.step);
    const ticks = Array.from({ length: count + 1 }, (_, at) =>
      Number((axis.low + at * axis.step).toPrecision(8)),
    );
    const widest = Math.max(...[100, ...ticks].map((tick) => context.measureText(tick + axis.unit).width));
    const [left, right, bottom] = [
      Math.max(widest + 6, 3.2 * size),
      this.width - size,
      this.height - 1.5 * size,
    ];
    this.#plot = { left, right, top, bottom };
    context.save();
    Object.assign(context, { strokeStyle: grid, lineWidth: 1, globalAlpha: 0.8, textAlign: "right" });
    const stride = Math.ceil((1.1 * size * count) / Math.max(bottom - top, 1));
    ticks.forEach((tick, at) => {
      const y = Math.round(this.#y(tick)) + 0.5;
      stroke(context, [
        [left, y],
        [right, y],
      ]);
      if ((count - at) % stride === 0) context.fillText(tick + axis.unit, left - 5, y);
    });
    context.textAlign = "center";
    const step = roundStep((end * 3.6 * size) / (right - left));
    for (let epoch = 0; epoch <= end; epoch += step) {
      context.fillText(epoch ? String(epoch) : "epoch 0", this.#x(epoch), bottom + 0.95 * size);
    }
    context.restore();
  }

  /** A curve that runs below the axis says so, with its lowest value, where it comes back. */
  #lows() {
    const { lines, axis } = this.data;
    const lows = lines.toReversed().flatMap(({ points, colour }) => {
      const [at, value] = points.reduce((lowest, point) => (point[1] < lowest[1] ? point : lowest));
      const epoch = points.find((point) => point[0] > at && point[1] >= axis.low)?.[0] ?? at;
      return value < axis.low ? [{ epoch, label: `▼ ${value.toFixed(0)}${axis.unit}`, colour }] : [];
    });
    return new Map(lows.map((low) => [low.label, low])).values();
  }

  /**
   * Each mark's label hangs on its own line, at the lowest height where it covers no other.
   * @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look
   */
  #paintMarks(context, look) {
    const { right, top, bottom } = this.#plot;
    const marks = this.data.marks.filter(([epoch]) => epoch <= this.data.end);
    context.save();
    Object.assign(context, { strokeStyle: look.text, lineWidth: 1, globalAlpha: 0.5 });
    context.setLineDash([4, 3]);
    for (const [epoch] of marks)
      stroke(context, [
        [this.#x(epoch), top],
        [this.#x(epoch), bottom],
      ]);
    context.restore();
    /** @type {number[][][]} */
    const lanes = Array.from(
      { length: Math.max(Math.floor((bottom - top) / (1.25 * look.size)), 1) },
      () => [],
    );
    const labels = [
      ...this.#lows(),
      ...marks.toReversed().map(([epoch, label]) => ({ epoch, label, colour: "" })),
    ];
    for (const { epoch, label, colour } of labels) {
      const [x, width] = [this.#x(epoch), context.measureText(label).width + 4];
      const start = x + width > right + look.size ? Math.max(x - width, 0) : x;
      const lane = lanes.findIndex((taken) =>
        taken.every(([from, to]) => to < start || from > start + width),
      );
      if (lane < 0) continue; // pointing at the line still names it
      lanes[lane].push([start, start + width]);
      const y = bottom - (0.7 + 1.25 * lane) * look.size;
      this.#label(context, look, label, start + 3, y, colour || look.text);
      if (!colour) dot(context, x, y, 2);
    }
  }

  /**
   * Text with a rim of the page's colour, so that it can be read over a curve.
   * @param {CanvasRenderingContext2D} context @param {import("./panel.js").Look} look
   * @param {string} text @param {number} x @param {number} y @param {string} colour
   */
  #label(context, look, text, x, y, colour) {
    Object.assign(context, {
      strokeStyle: look.background,
      fillStyle: colour,
      lineWidth: 4,
      lineJoin: "round",
    });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }
}
