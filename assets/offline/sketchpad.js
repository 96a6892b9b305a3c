// The Draw view: a square to draw on, P(y|x) below it, and a stage with the units and the swap.

import { clamp, element } from "../stage/dom.js";
import { Stage } from "../stage/stage.js";
import sketch from "../teaching/sketch.js";
import { find } from "./elements.js";
import { Hybrid } from "./hybrid.js";
import { drawingRow } from "./placing.js";
import { putTile } from "./recording.js";

const MOST_BARS = 10;
const LIGHTEST = 254;
const PEN = {
  strokes: [],
  alt: "A square to draw on",
  background: "",
  colour: "#FFFFFF",
  width: 0.06,
  invitation: "Draw here",
};

/** @implements {Source} */
export class Sketchpad {
  /** @type {Wanted} */
  #wanted = { epoch: null, unit: null, row: null };
  /** @type {Uint8Array | null} */
  #activity = null;
  #request = 0;

  /** @param {SketchpadData} data @param {import("./recording.js").Recording} recording It describes the units. */
  constructor(data, recording) {
    this.data = data;
    this.recording = recording;
    this.model = new Hybrid(data.model, data.classNames.length);
    this.generator = data.generator ? new Hybrid(data.generator, data.classNames.length) : this.model;
    this.stage = new Stage(find("#answer", HTMLElement));
    this.stage.source = this;
    this.stage.show(data.frame);

    const square = /** @type {import("../teaching/sketch.js").Square} */ (
      find("#pad canvas", HTMLCanvasElement)
    );
    const follow = () => {
      this.#request ||= requestAnimationFrame(() => {
        this.#request = 0;
        this.#answer(square.strokes);
      });
    };
    const parentElement = /** @type {any} */ (find("#pad", HTMLElement));
    sketch({ parentElement, data: PEN, setStateValue: follow, setTriggerValue: follow });
    square.addEventListener("pointermove", (event) => event.buttons && follow());
    this.#answer([]);
  }

  /** @param {Wanted} wanted */
  ask(wanted) {
    this.#wanted = wanted;
    queueMicrotask(() => this.#show(null));
  }

  /** @param {number[][][]} strokes */
  #answer(strokes) {
    const { layout, calibration, steps, frame, shades } = this.data;
    const panel = /** @type {MosaicPanelData} */ (frame.panels[0]);
    const blank = /** @type {MosaicData} */ (panel.mosaic);
    const x = strokes.length ? drawingRow(strokes, layout) : null;
    const mosaic = { ...blank, pixels: blank.pixels.slice() };
    const labels = Array.from({ length: mosaic.columns - 1 }, (_, label) => label);
    const shade = (/** @type {number} */ value) =>
      Math.round(LIGHTEST * clamp((value - shades[0]) / (shades[1] - shades[0]), 0, 1));
    for (const [index, row] of (x ? [x, ...this.generator.swaps(x, labels, steps)] : []).entries()) {
      putTile(mosaic, index, Uint8Array.from(row, shade));
    }
    this.#activity = x && Uint8Array.from(this.model.features(x), (on) => 255 * on);
    this.#showBars(x ? this.model.classProbabilities(x, calibration) : []);
    this.#show({ ...panel, mosaic });
  }

  /** Many classes are ranked, and a few keep their places. @param {number[]} shares None before the first stroke. */
  #showBars(shares) {
    const classes = this.data.classNames.map((name, label) => ({ name, share: shares[label] ?? 0 }));
    if (classes.length > MOST_BARS) classes.sort((one, other) => other.share - one.share);
    const lines = classes.slice(0, MOST_BARS).map(({ name, share }) => {
      const meter = Object.assign(element("meter"), { value: share, ariaLabel: name });
      const figure = element("span", "", shares.length ? `${(100 * share).toFixed(0)} %` : "");
      return element(
        "li",
        share === Math.max(...shares) ? "likeliest" : "",
        element("span", "", name),
        meter,
        figure,
      );
    });
    find("#odds", HTMLElement).replaceChildren(...lines);
  }

  /** @param {MosaicPanelData | null} swap */
  #show(swap) {
    const { frame } = this.data;
    const about = this.recording.answer(this.recording.stops.length - 1, this.#wanted);
    const answer = { title: "", text: "", pictures: [], bars: [], ...about, activity: this.#activity };
    this.stage.show({ ...frame, panels: [swap, ...frame.panels.slice(1).map(() => null)], answer });
    if (!about) this.stage.card.hide();
  }
}
