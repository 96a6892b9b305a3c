// The stage paints the frames that it is given, and tells their source what the visitor points at.
// It knows nothing of Streamlit or of any method: Python decides what is shown.

import { Card } from "./card.js";
import { CurvesPanel } from "./curves.js";
import { element, setText } from "./dom.js";
import { DrawingPanel } from "./drawing.js";
import { MachinePanel } from "./machine.js";
import { MapPanel } from "./map.js";
import { MosaicPanel } from "./mosaic.js";
import { Status } from "./status.js";

/** @type {Record<string, new (stage: Stage, data: any) => import("./figure.js").Figure<any>>} */
const PAINTERS = {
  mosaic: MosaicPanel,
  curves: CurvesPanel,
  map: MapPanel,
  drawing: DrawingPanel,
  machine: MachinePanel,
};

/**
 * @typedef {object} Listeners
 * @property {(unit: number) => void} [onUnit] A unit was clicked.
 * @property {(run: string, epoch: number) => void} [onBranch] Branch here was pressed.
 * @property {() => void} [onLost] The source of the frames could not be reached.
 * @property {(frame: Frame) => void} [onFrame] A frame was painted.
 */

export class Stage {
  /** @type {Source | undefined} */
  source;
  /** @type {Record<string, Uint32Array>} */
  palettes = {};
  /** @type {import("./figure.js").Figure<any>[]} */
  panels = [];
  /** @type {Frame | undefined} */
  #frame;
  /** @type {Wanted} */
  #wanted = { epoch: null, unit: null, row: null };
  /** @type {Target | null} */
  #target = null;
  #arrangement = "";
  #body = element("div", "body");
  #alert = element("p", "alert");

  /** @param {Node} parent @param {Listeners} listeners */
  constructor(parent, listeners = {}) {
    this.listeners = listeners;
    this.card = new Card(this);
    this.status = new Status(this);
    this.#alert.role = "alert";
    this.root = element("div", "stage", this.status.root, this.#body, this.#alert, this.card.root);
    parent.appendChild(this.root);
    this.look = this.#readLook();
    this.root.addEventListener("transitionend", () => this.#restyle()); // see stage.css
    document.fonts.ready.then(() => this.#restyle());
  }

  #readLook() {
    const { color, outlineColor, fontSize, fontFamily } = getComputedStyle(this.root);
    const size = Math.round(0.85 * Number.parseFloat(fontSize));
    return { text: color, background: outlineColor, grid: "#8a8f9845", size, family: fontFamily };
  }

  #restyle() {
    this.look = this.#readLook();
    for (const panel of this.panels) panel.repaint();
  }

  get latestEpoch() {
    return this.#frame?.status.epoch ?? 0;
  }

  /** The epoch that the visitor has asked to see. */
  get epoch() {
    return this.#wanted.epoch ?? this.latestEpoch;
  }

  /** The epoch that the pictures show, if it is not the latest. */
  get rewound() {
    return this.#frame?.rewound ?? null;
  }

  /** How strongly the row that is pointed at switches on each unit. */
  get activity() {
    return this.#frame?.answer?.activity ?? null;
  }

  /** @param {Frame} frame */
  show(frame) {
    const [before, wasLit, wasRewound] = [this.#frame, this.activity, this.rewound];
    this.#frame = frame;
    if (before && before.run !== frame.run) {
      this.#wanted.epoch = null;
      this.point(null);
    }
    for (const [name, bytes] of Object.entries(frame.palettes ?? {})) {
      this.palettes[name] = new Uint32Array(bytes.slice().buffer);
    }
    this.status.update(frame);
    this.#arrange(frame);
    frame.panels.forEach((data, index) => {
      const panel = this.panels[index];
      if (data) panel.update(data);
      else if (panel instanceof CurvesPanel ? wasRewound !== this.rewound : wasLit || this.activity)
        panel.repaint();
    });
    if (this.#target && frame.answer) this.card.showAnswer(this.#target.box, frame.answer);
    this.listeners.onFrame?.(frame);
  }

  /** Makes the panels that are new, and lays all out again if the layout has changed. @param {Frame} frame */
  #arrange({ layout, panels }) {
    const kinds = panels.map((data, index) => data?.kind ?? this.panels[index].data.kind);
    const arrangement = JSON.stringify([layout, kinds]);
    if (arrangement === this.#arrangement) return;
    this.#arrangement = arrangement;
    const before = this.panels;
    this.panels = kinds.map((kind, at) =>
      before[at]?.data.kind === kind ? before[at] : new PAINTERS[kind](this, panels[at]),
    );
    for (const panel of before) if (!this.panels.includes(panel)) panel.remove();
    /** @param {Layout} part @returns {HTMLElement} */
    const build = (part) => {
      if (typeof part === "number") return this.panels[part].root;
      const box = element("div", part.down ? "down" : "across", ...part.parts.map(build));
      box.style.setProperty("--shares", part.shares.map((share) => `minmax(0, ${share}fr)`).join(" "));
      return box;
    };
    this.#body.replaceChildren(build(layout));
    this.card.hide();
  }

  /** Says what has gone wrong, or with "" that all is well. @param {string} message */
  alert(message) {
    setText(this.#alert, message);
  }

  /** @param {Target | null} target */
  point(target) {
    this.#target = target;
    this.#wanted = { ...this.#wanted, unit: target?.unit ?? null, row: target?.row ?? null };
    if (!target) this.card.hide();
    else if (!this.source && target.tile) {
      const pictures = [{ label: "", mosaic: target.tile }];
      this.card.showAnswer(target.box, { title: "", text: "", pictures, bars: [], activity: null });
    }
    this.source?.ask(this.#wanted);
  }

  /** Shows the pictures of an earlier epoch. The latest, or any after it, follows the run again. @param {number} epoch */
  rewind(epoch) {
    const wanted = epoch < this.latestEpoch ? epoch : null;
    if (wanted === this.#wanted.epoch) return;
    this.#wanted = { ...this.#wanted, epoch: wanted };
    this.source?.ask(this.#wanted);
  }

  /** @param {number | null} unit */
  open(unit) {
    if (unit !== null && unit >= 0) this.listeners.onUnit?.(unit);
  }

  branch() {
    if (this.#frame && this.rewound !== null) this.listeners.onBranch?.(this.#frame.run, this.rewound);
  }
}
