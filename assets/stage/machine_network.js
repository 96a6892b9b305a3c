// The machine as nodes and weighted edges: pixels below, hidden units above, and over those Luo's blocks and
// Xie's term. Whatever answers the pointer is named by `data-part`.

import { sum } from "./boltzmann.js";
import { glow, MARK, NEGATIVE, OFF, POSITIVE, percent, pixelPlaces, RIM, signed } from "./machine_look.js";
import { box, shape, text } from "./svg.js";

/** As far as a weight can be dragged. */
export const MOST_WEIGHT = 12;
/** The weight of the widest edge in an exact machine. */
const HEAVY = 6;
/** The space between two blocks, in units' widths. */
const GAP = 0.35;

/** @typedef {import("./svg.js").Shape} Shape */

/** @param {string} letter @param {number} index */
const symbol = (letter, index) =>
  letter + [...String(index + 1)].map((digit) => "₀₁₂₃₄₅₆₇₈₉"[+digit]).join("");

export class NetworkDrawing {
  /** @param {import("./machine.js").Moment} moment @param {number} width @param {number} height @param {import("./figure.js").Look} look */
  constructor(moment, width, height, look) {
    const { data } = moment;
    const em = look.size;
    this.moment = moment;
    this.data = data;
    this.look = look;
    this.em = em;
    this.width = width;
    this.left = Math.min((data.isExact ? 5.6 : 8) * em, 0.2 * width);
    const room = width - this.left;

    this.pitch = room / (sum(data.blocks.map((block) => block.size)) + GAP * (data.blocks.length - 1));
    let edge = this.left;
    /** Each block with its centre and width, and its units' places. */
    this.blocks = data.blocks.map((block) => {
      const [start, span] = [edge, block.size * this.pitch];
      edge += span + GAP * this.pitch;
      const places = Array.from({ length: block.size }, (_, at) => start + (at + 0.5) * this.pitch);
      return { ...block, x: start + span / 2, span, places };
    });
    this.units = this.blocks.flatMap((block) => block.places.map((x, within) => ({ x, within, block })));
    this.pixelXs = moment.x.map((_, pixel) => this.left + ((pixel + 0.5) * room) / moment.x.length);
    this.radius = Math.min(1.35 * em, 0.4 * this.pitch);
    this.side = Math.min(2.5 * em, (0.7 * room) / moment.x.length);

    const captions = data.isExact ? 2.7 * em : 0; // a chance and a bias beyond each node
    this.termTop = data.isExact ? 3 * em : 0;
    /** The examples' dots lie one below the other, within this height. */
    this.spread = Math.min(0.27 * data.examples.length, 2.2) * em;
    this.scaleY = this.termTop + 1.75 * em + this.spread / 2;
    this.blockTop = this.termTop + (data.terms.length ? 2.8 * em + this.spread : 0);
    const names = data.blocks.some((block) => block.name) ? 2.2 * em : 0;
    this.hiddenY = this.blockTop + names + captions + this.radius + 0.3 * em;
    this.visibleY = height - captions - this.side / 2 - 3;
  }

  shapes() {
    const { isExact, terms } = this.data;
    return [
      shape("g", {}, isExact ? this.#energy() : []),
      shape("g", {}, this.#captions()),
      shape("g", {}, [...terms.map((term) => this.#term(term)), ...this.#blocks()]),
      shape("g", { class: "edges", "stroke-linecap": "round" }, this.#edges()),
      shape("g", {}, [...this.#image(), ...this.#pixels(), ...this.#hiddenUnits()]),
      shape("g", { "data-group": "weights" }, [...this.#knobs(), ...(isExact ? this.#biases() : [])]),
      shape("g", { "pointer-events": "none" }, this.#readout()),
    ];
  }

  #energy() {
    const { model, x, h, y } = this.moment;
    if (!model) return [];
    const [energy, { weights, biases }] = [model.energy(x, h, y), model.energyTerms(x, h, y)];
    const probability = percent(Math.exp(-energy - model.logPartition()), 1);
    const [start, { em }] = [{ "text-anchor": "start" }, this];
    const bold = { "font-weight": 600, "font-size": Math.min(1.1 * em, this.width / 28) };
    return [
      text(`Energy E = ${signed(energy)}`, 0, 0.7 * em, { ...start, ...bold }),
      text(`This state: e⁻ᴱ / Z = ${probability}`, this.width, 0.7 * em, { ...bold, "text-anchor": "end" }),
      text(`Minus the sum of what is on: weights ${signed(weights)}, biases ${signed(biases)}`, 0, 1.9 * em, {
        ...start,
        opacity: 0.8,
        "font-size": 0.9 * em,
      }),
    ];
  }

  /** How far beyond a node's centre its chance (0) or its bias (1) stands. @param {number} half @param {number} line */
  #beyond(half, line) {
    return half + (0.8 + 1.25 * line) * this.em;
  }

  #captions() {
    const { hiddenY, visibleY, radius, side, em } = this;
    const size = Math.min(em, this.left / 5);
    const layer = { "text-anchor": "start", "font-weight": 600, "font-size": size };
    const faint = { "text-anchor": "start", opacity: 0.8, "font-size": 0.9 * size };
    const layers = [text("hidden", 0, hiddenY, layer), text("visible x", 0, visibleY, layer)];
    if (this.data.terms.length) layers.push(text("P(h | x), 0–1", 0, this.scaleY, faint));
    if (!this.data.isExact) return layers;
    return [
      ...layers,
      ...["P(on | x)", "bias"].map((name, line) =>
        text(name, 0, hiddenY - this.#beyond(radius, line), faint),
      ),
      ...["P(on | h)", "bias"].map((name, line) =>
        text(name, 0, visibleY + this.#beyond(side / 2, line), faint),
      ),
    ];
  }

  /** Over each unit that it acts on, a scale with the unit's answer to each example. @param {Term} term */
  #term({ text: words, blocks, isOn }) {
    const { em, termTop: top, scaleY, spread, moment } = this;
    const height = 2.2 * em + spread;
    const own = blocks.map((at) => this.blocks[at]);
    const [first, last] = [own[0], own[own.length - 1]];
    const [start, end] = [first.x - first.span / 2, last.x + last.span / 2];
    const length = Math.min(0.72 * this.pitch, 7 * em);
    const colour = isOn ? MARK : RIM;
    const scales = this.units.flatMap(({ x, block }, unit) => {
      if (!own.includes(block)) return [];
      const dots = this.data.examples.map((row, at) =>
        shape("circle", {
          cx: x + (moment.answers[at][unit] - 0.5) * length,
          cy: scaleY + spread * ((at + 0.5) / this.data.examples.length - 0.5),
          r: Math.min(0.3 * em, length / 9),
          fill: row.colour,
        }),
      );
      const scale = `M${x - length / 2} ${scaleY}m0 -4v8m0 -4h${length}m0 -4v8`;
      return [
        shape("path", { d: scale, stroke: RIM, fill: "none" }),
        ...dots,
        shape("path", { d: `M${x - 5} ${top + height}h10l-5 ${0.55 * em}z`, fill: colour }),
      ];
    });
    return shape("g", {}, [
      box((start + end) / 2, top + height / 2, end - start - 2, height - 2, {
        rx: 8,
        fill: colour,
        "fill-opacity": isOn ? 0.14 : 0,
        stroke: colour,
        "stroke-dasharray": isOn ? "none" : "5 4",
      }),
      this.#fitted(words, (start + end) / 2, top + 0.8 * em, end - start - em),
      ...scales,
    ]);
  }

  /** Words made smaller, and then cut short, to fit. @param {string} words @param {number} x @param {number} y @param {number} room */
  #fitted(words, x, y, room) {
    const letters = [...words];
    const size = Math.max(Math.min(this.em, room / (0.5 * letters.length)), 0.7 * this.em);
    const most = Math.max(Math.round(room / (0.5 * size)), 2);
    const shown = letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : words;
    return text(shown, x, y, { "font-size": size, "font-weight": 600 });
  }

  /** Luo's blocks. A class's name is the label's button, and switches its block on. */
  #blocks() {
    const { em, blockTop: top, moment } = this;
    const height = this.hiddenY + this.radius + 0.4 * em - top;
    const odds = moment.model?.labelGiven(moment.x);
    return this.blocks
      .filter((block) => block.name)
      .map(({ x, span, name, colour, label }) => {
        const isOn = (label ?? moment.y) === moment.y;
        const words = odds && label !== null ? `${name}: ${percent(odds[label])}` : name;
        const wide = span + 0.7 * GAP * this.pitch * Number(label !== null);
        const frame = { rx: 8, fill: colour, stroke: colour, "stroke-opacity": isOn ? 1 : 0.5 };
        /** @type {import("./svg.js").Attributes} */
        const part =
          label === null
            ? {}
            : { "data-part": `label ${label}`, role: "button", tabindex: 0, "aria-pressed": isOn };
        return shape("g", part, [
          box(x, top + height / 2, wide - 2, height, { ...frame, "fill-opacity": isOn ? 0.12 : 0 }),
          box(x, top + 1.1 * em, wide - 10, 1.6 * em, {
            ...frame,
            "fill-opacity": label !== null && isOn ? 0.45 : 0,
            "stroke-width": Number(label !== null),
          }),
          this.#fitted(words, x, top + 1.1 * em, wide - 14),
        ]);
      });
  }

  /** Where an edge's knob sits. Near the hidden end, no two of them overlap. @param {number} unit @param {number} pixel */
  #knobPlace(unit, pixel) {
    const along = this.pitch / (this.pitch + this.width - this.left);
    const [top, bottom] = [this.hiddenY + this.radius, this.visibleY - this.side / 2];
    const { x } = this.units[unit];
    const share = this.units.length > 1 ? along : 0.5;
    return [x + share * (this.pixelXs[pixel] - x), top + share * (bottom - top)];
  }

  /** @param {(weight: number, unit: number, pixel: number) => Shape} make */
  #forEachWeight(make) {
    return this.moment.weights.weights.flatMap((filter, unit) =>
      filter.map((weight, pixel) => make(weight, unit, pixel)),
    );
  }

  /** An edge is strong where both its ends are on, as only those count in the energy. */
  #edges() {
    const { x, h, weights, pointed } = this.moment;
    const heavy = this.data.isExact ? HEAVY : Math.max(0.3, ...weights.weights.flat().map(Math.abs));
    const widest = Math.min(0.6 * this.em, this.radius / 2);
    return this.#forEachWeight((weight, unit, pixel) => {
      const part = `weight ${unit} ${pixel}`;
      const d = `M${this.units[unit].x} ${this.hiddenY + this.radius}L${this.pixelXs[pixel]} ${this.visibleY - this.side / 2}`;
      const both = h[unit] * (this.data.isExact ? x[pixel] : 1);
      return shape("g", { "data-part": part }, [
        shape("path", { d, fill: "none", "stroke-width": 10, "pointer-events": "stroke" }),
        shape("path", {
          d,
          stroke: weight < 0 ? NEGATIVE : POSITIVE,
          "stroke-width": 1 + widest * Math.min(Math.abs(weight) / heavy, 1.5),
          opacity: part === pointed ? 1 : 0.3 + 0.7 * both,
        }),
      ]);
    });
  }

  /** @param {string} part @param {string} name @param {number} value */
  #slider(part, name, value) {
    const most = Math.max(MOST_WEIGHT, Math.abs(value));
    const range = { "aria-valuemin": -most, "aria-valuemax": most, "aria-valuenow": value };
    return {
      "data-part": part,
      role: "slider",
      tabindex: -1,
      "aria-label": name,
      "aria-readonly": !this.data.isExact,
      ...range,
    };
  }

  #knobs() {
    const { isExact, unitNames, pixelNames } = this.data;
    const spacing = (this.width - this.left) / ((this.units.length + 1) * this.pixelXs.length);
    const r = isExact ? Math.min(0.45 * this.em, 0.4 * spacing) : 0;
    return this.#forEachWeight((weight, unit, pixel) => {
      const [cx, cy] = this.#knobPlace(unit, pixel);
      const name = `Weight between ${pixelNames[pixel]} and ${unitNames[unit]}`;
      const stroke = weight < 0 ? NEGATIVE : POSITIVE;
      return shape("g", this.#slider(`weight ${unit} ${pixel}`, name, weight), [
        box(cx, cy, r ? spacing : 1, r ? 2 * this.em : 1, { fill: "none", "pointer-events": "all" }),
        shape("circle", { cx, cy, r, fill: this.look.background, stroke, "stroke-width": 2 }),
      ]);
    });
  }

  #biases() {
    const { em, moment, data } = this;
    /** @param {string} part @param {string} name @param {number} bias @param {number} x @param {number} y */
    const draw = (part, name, bias, x, y) =>
      shape("g", this.#slider(part, `Bias of ${name}`, bias), [
        box(x, y, Math.min(3.2 * em, 0.9 * this.pitch), 1.2 * em, {
          rx: 0.6 * em,
          fill: Math.abs(bias) < 0.005 ? RIM : bias < 0 ? NEGATIVE : POSITIVE,
          "fill-opacity": part === moment.pointed ? 0.5 : 0.2,
        }),
        text(signed(bias), x, y, { "font-size": 0.9 * em }),
      ]);
    const above = this.hiddenY - this.#beyond(this.radius, 1);
    const below = this.visibleY + this.#beyond(this.side / 2, 1);
    return [
      ...moment.weights.hiddenBias.map((bias, unit) =>
        draw(`hiddenBias ${unit}`, data.unitNames[unit], bias, this.units[unit].x, above),
      ),
      ...moment.weights.visibleBias.map((bias, pixel) =>
        draw(`visibleBias ${pixel}`, data.pixelNames[pixel], bias, this.pixelXs[pixel], below),
      ),
    ];
  }

  /** The value of the weight that is pointed at, on its edge. */
  #readout() {
    const [kind, unit, pixel] = this.moment.pointed.split(" ");
    const weight = this.moment.weights.weights[+unit]?.[+pixel];
    if (kind !== "weight" || weight === undefined) return [];
    const [x, y] = this.#knobPlace(+unit, +pixel);
    const [{ em }, fill] = [this, weight < 0 ? NEGATIVE : POSITIVE];
    return [
      box(x, y, 3.6 * em, 1.6 * em, {
        rx: 0.8 * em,
        fill: this.look.background,
        stroke: fill,
        "stroke-width": 2.5,
      }),
      text(signed(weight), x, y, { "font-weight": 600 }),
    ];
  }

  /** @param {string} part @param {string} name @param {number} value @returns {import("./svg.js").Attributes} */
  #switch(part, name, value) {
    if (!this.data.isExact) return {};
    return {
      "data-part": part,
      role: "switch",
      tabindex: 0,
      "aria-label": name,
      "aria-checked": value === 1,
    };
  }

  /** @param {string} name @param {number} x @param {number} y @param {number} value */
  #nameOn(name, x, y, value) {
    return text(this.data.isExact ? name : "", x, y, { fill: value ? OFF : "#ffffff", "font-weight": 600 });
  }

  /** The pixels where they lie in the image. */
  #image() {
    const { data, moment, em } = this;
    const room = this.visibleY - this.hiddenY - 2.4 * em;
    const side = Math.max(Math.min(this.left - 0.6 * em, room), 1);
    const square = [side / 2 + 1, this.visibleY - 1.1 * em - side / 2, side];
    const { pitch, place } = pixelPlaces(data.shape, square);
    if (data.isExact) {
      return moment.x.map((value, pixel) => {
        const [x, y] = place(pixel);
        return shape("g", { "data-part": `pixel ${pixel}`, "aria-hidden": true }, [
          box(x, y, pitch, pitch, { fill: glow(value), stroke: RIM }),
          this.#nameOn(symbol("x", pixel), x, y, value),
        ]);
      });
    }
    if (!moment.picture) return [];
    const corner = { x: square[0] - side / 2, y: square[1] - side / 2, width: side, height: side };
    const rings = data.pixels.map((pixel) => {
      const [cx, cy] = place(pixel);
      return shape("circle", { cx, cy, r: 3, fill: "none", stroke: MARK, "stroke-width": 1.5 });
    });
    return [
      shape("image", { ...corner, href: moment.picture, style: "image-rendering: pixelated" }),
      ...rings,
    ];
  }

  /** @param {number | undefined} chance @param {number} x @param {number} y */
  #chance(chance, x, y) {
    return text(chance === undefined ? "" : percent(chance), x, y, { "font-size": 0.9 * this.em });
  }

  #pixels() {
    const { visibleY, side, moment } = this;
    const chances = moment.model?.visibleGiven(moment.h, moment.y);
    return moment.x.map((value, pixel) => {
      const x = this.pixelXs[pixel];
      return shape("g", this.#switch(`pixel ${pixel}`, this.data.pixelNames[pixel], value), [
        box(x, visibleY, side, side, { rx: 5, fill: glow(value), stroke: RIM, "stroke-width": 1.5 }),
        this.#nameOn(symbol("x", pixel), x, visibleY, value),
        this.#chance(chances?.[pixel], x, visibleY + this.#beyond(side / 2, 0)),
      ]);
    });
  }

  #hiddenUnits() {
    const { hiddenY, radius, moment } = this;
    const chances = moment.model?.hiddenGiven(moment.x, moment.y);
    return this.units.map(({ x, within, block }, unit) => {
      const [value, isOpen] = [moment.h[unit], (block.label ?? moment.y) === moment.y];
      const attributes = this.#switch(`hidden ${unit}`, this.data.unitNames[unit], value);
      return shape("g", { ...attributes, opacity: isOpen ? 1 : 0.35 }, [
        shape("circle", {
          cx: x,
          cy: hiddenY,
          r: radius,
          fill: glow(value),
          stroke: RIM,
          "stroke-width": 1.5,
        }),
        this.#nameOn(symbol(block.name && block.label === null ? "g" : "h", within), x, hiddenY, value),
        this.#chance(chances?.[unit], x, hiddenY - this.#beyond(radius, 0)),
      ]);
    });
  }
}
