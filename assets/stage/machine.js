// The machine itself, to be touched. An exact one is small enough for the browser to work out all that it
// shows, on a copy of the run's weights. Of a large one, Python sends a few units and their answers.

import { Boltzmann, sample, sum } from "./boltzmann.js";
import { button, clamp, element, setText } from "./dom.js";
import { Figure } from "./figure.js";
import { signed } from "./machine_look.js";
import { MOST_WEIGHT, NetworkDrawing } from "./machine_network.js";
import { drawPatterns } from "./machine_patterns.js";
import { listenToParts } from "./parts.js";
import { draw, fileAddress, shape, svgElement, text } from "./svg.js";

/**
 * All that the drawings show.
 * @typedef {object} Moment
 * @property {MachineData} data
 * @property {MachineWeights} weights The run's, or the edited copy.
 * @property {Boltzmann | null} model Null unless the machine is exact.
 * @property {number[]} x
 * @property {number[]} h
 * @property {number} y
 * @property {number[][]} answers P(h | x) of each example.
 * @property {string} picture The whole image that x is a part of.
 * @property {string} pointed
 */

const EDITED = "You have edited a copy. The run is unchanged, and Play drops your edits.";
const RESTORED = "The run's weights have replaced your edits.";

/** @extends {Figure<MachineData>} */
export class MachinePanel extends Figure {
  format = "SVG";
  #svg = svgElement("svg");
  #note = element("output");
  #steps = [button("↑ Step up", () => this.#step(true)), button("↓ Step down", () => this.#step(false))];
  #undo = button("Undo edits", () => this.#edit(null));
  /** @type {number[]} */
  #x = [];
  /** @type {number[]} */
  #h = [];
  #y = 0;
  /** @type {MachineWeights | null} */
  #edited = null;
  /** What last happened, in words. */
  #news = "";
  #parts;

  /** @param {import("./stage.js").Stage} stage @param {MachineData} data */
  constructor(stage, data) {
    super(stage, data);
    this.room.append(this.#svg);
    this.heading.append(element("div", "tools", ...this.#steps, this.#note, this.#undo));
    this.#parts = listenToParts(this.#svg, {
      press: (part) => this.#press(part),
      value: (part) => (this.data.isExact ? this.#valueOf(part) : undefined),
      set: (part, value) => this.#set(part, value),
      changed: () => this.repaint(),
    });
  }

  /** @param {MachineData} data */
  update(data) {
    const { weights, visibleBias } = data.weights;
    const isReshaped = weights.length !== this.#h.length || visibleBias.length !== this.#x.length;
    const isMoved = JSON.stringify(data.weights) !== JSON.stringify(this.data.weights);
    if (visibleBias.length !== this.#x.length || !this.data.isExact)
      this.#x = [...(data.examples.findLast((row) => !row.label)?.x ?? [])];
    if (!data.blocks.some((block) => block.label === this.#y)) this.#y = 0;
    if (isReshaped || (isMoved && !this.#parts.isDragging())) {
      this.#news = this.#edited || this.#news === RESTORED ? RESTORED : "";
      this.#edited = null;
      // The hidden units take their likeliest state under the new weights.
      this.#h = new Boltzmann(data.weights, data.blocks).features(this.#x).map(Math.round);
    }
    this.root.classList.toggle("exact", data.isExact);
    for (const step of this.#steps) step.hidden = !data.isExact;
    super.update(data);
  }

  /** @returns {Moment} */
  #moment() {
    const [{ data }, y, pointed] = [this, this.#y, this.#parts.pointed()];
    const weights = this.#edited ?? data.weights;
    if (data.isExact) {
      const model = new Boltzmann(weights, data.blocks);
      const answers = data.examples.map((row) => model.features(row.x));
      return {
        data,
        weights,
        model,
        x: this.#x,
        h: model.gated(this.#h, y),
        y,
        answers,
        picture: "",
        pointed,
      };
    }
    const { x, h, picture } = data.examples.find((row) => row.label === y) ?? data.examples[0];
    const answers = data.examples.map((row) => row.features);
    return { data, weights, model: null, x, h, y, answers, picture, pointed };
  }

  /** The network, and beside or below it the patterns. @param {Moment} moment */
  #drawing(moment) {
    const { width, height } = this;
    const { look } = this.stage;
    const em = Math.min(
      1.25 * look.size,
      Math.max(look.size * 0.85, Math.min(height / 27, width / (moment.model ? 56 : 42))),
    );
    const font = { "font-size": em, "font-family": look.family, fill: look.text };
    const network = (/** @type {number} */ across, /** @type {number} */ down) =>
      shape("g", {}, new NetworkDrawing(moment, across, down, { ...look, size: em }).shapes());
    if (!moment.model) return shape("g", font, [network(width, height)]);
    const isBeside = width > 1.2 * height;
    const [across, down] = isBeside ? [0.58 * width, height] : [width, 0.56 * height];
    const [left, top] = isBeside ? [across + 2 * em, 0] : [0, down + em];
    const patterns = drawPatterns(moment, moment.model, width - left, height - top, em);
    const placed = { transform: `translate(${left} ${top})`, "data-group": "patterns" };
    return shape("g", font, [network(across, down), shape("g", placed, patterns)]);
  }

  repaint() {
    if (!this.width || !this.height) return;
    const [moment, { width, height }] = [this.#moment(), this];
    const attributes = {
      width,
      height,
      role: "group",
      "aria-label": `${this.data.title}. ${this.data.hint}`,
    };
    draw(this.#svg, shape("svg", attributes, [this.#drawing(moment)]));
    this.#parts.markTabStops();
    this.#undo.hidden = !this.#edited;
    this.#note.className = this.#edited ? "edited" : "";
    const words = [this.#aboutPointed(moment) || this.#news, this.#edited ? EDITED : ""];
    setText(this.#note, words.filter(Boolean).join("\n"));
  }

  /** @param {Moment} moment */
  #aboutPointed({ data, x, h, pointed }) {
    const value = this.#valueOf(pointed);
    if (value === undefined) return "";
    const [kind, first, second] = pointed.split(" ");
    const effect = `${value < 0 ? "raises" : "lowers"} the energy by ${Math.abs(value).toFixed(2)}`;
    if (kind !== "weight") {
      const name = (kind === "hiddenBias" ? data.unitNames : data.pixelNames)[+first];
      return `This bias ${effect} when ${name} is on.`;
    }
    const ends = `${data.pixelNames[+second]} and ${data.unitNames[+first]}`;
    if (!data.isExact) return `The weight between ${ends} is ${signed(value)}.`;
    return h[+first] && x[+second]
      ? `This weight ${effect}, as ${ends} are both on.`
      : `This weight ${effect} only when ${ends} are both on.`;
  }

  /** The list that holds a weight or a bias, and its place there. @param {MachineWeights} weights @param {string} part */
  #find(weights, part) {
    const [kind, first, second] = part.split(" ");
    if (kind === "weight") return { list: weights.weights[+first], at: +second };
    return { list: kind === "hiddenBias" || kind === "visibleBias" ? weights[kind] : undefined, at: +first };
  }

  /** @param {string} part */
  #valueOf(part) {
    const { list, at } = this.#find(this.#edited ?? this.data.weights, part);
    return list?.[at];
  }

  /** @param {string} part @param {number} value */
  #set(part, value) {
    const copy = this.#edited ?? structuredClone(this.data.weights);
    const { list, at } = this.#find(copy, part);
    if (!list) return;
    const most = Math.max(MOST_WEIGHT, Math.abs(list[at]));
    list[at] = clamp(value, -most, most);
    this.#edit(copy);
  }

  /** @param {MachineWeights | null} copy */
  #edit(copy) {
    if (!copy) this.#steps[0].focus(); // the button that has the focus is about to go
    [this.#edited, this.#news] = [copy, ""];
    this.repaint();
  }

  /** @param {string} part */
  #press(part) {
    const [kind, index] = part.split(" ");
    const { model, h } = this.#moment();
    if (kind === "label") this.#y = +index;
    else if (!model) return;
    else if (kind === "pixel") this.#x[+index] ^= 1;
    else if (kind === "pattern") this.#x = [...model.patterns[+index]];
    else if (kind === "hidden") {
      this.#h[+index] = 1 - h[+index];
      this.#y = model.owners[+index] ?? this.#y; // a unit of another class needs its label
    } else return;
    this.#news = "";
    this.repaint();
  }

  /** Half a Gibbs sweep, with the label held. @param {boolean} isUp */
  #step(isUp) {
    const { model, x, h, y } = this.#moment();
    if (!model) return;
    const drawn = sample(isUp ? model.hiddenGiven(x, y) : model.visibleGiven(h, y));
    if (isUp) this.#h = drawn;
    else this.#x = drawn;
    const [layer, chance] = isUp ? ["hidden unit", "P(on | x)"] : ["pixel", "P(on | h)"];
    this.#news = `Each ${layer} tossed a coin with its ${chance}, and ${sum(drawn) || "none"} came on.`;
    this.repaint();
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    const flow = { strokeDasharray: ["2 12", "2 12"], strokeDashoffset: [0, isUp ? 42 : -42] };
    this.#svg.querySelector(".edges")?.animate(flow, 350);
  }

  fileAddress() {
    const { background, text: fill, size, family } = this.stage.look;
    const [width, height] = [this.width + 2 * size, this.height + 4 * size];
    const title = this.data.title + (this.#edited ? ", with edited weights" : "");
    const bold = {
      "text-anchor": "start",
      "font-weight": 600,
      "font-size": 1.2 * size,
      "font-family": family,
    };
    const drawing = this.#drawing({ ...this.#moment(), pointed: "" });
    return fileAddress(
      shape("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, [
        shape("rect", { width, height, fill: background }),
        text(title, size, 1.5 * size, { ...bold, fill }),
        shape("g", { transform: `translate(${size} ${3 * size})` }, [drawing]),
      ]),
    );
  }
}
