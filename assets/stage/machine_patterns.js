// Every pattern of the machine's pixels under a bar of its exact probability: the data's, and then the rest.

import { sum } from "./boltzmann.js";
import { ACCENT, MARK, percent, RIM, thumbnail } from "./machine_look.js";
import { box, shape, text } from "./svg.js";

/** The probability of a full bar, until one is higher. */
const USUAL_TOP = 0.3;

/**
 * @param {import("./machine.js").Moment} moment @param {import("./boltzmann.js").Boltzmann} model
 * @param {number} width @param {number} height @param {number} em
 */
export function drawPatterns({ data, x }, model, width, height, em) {
  const probabilities = model.probabilities();
  const all = model.patterns.map((pattern, number) => ({
    pattern,
    number,
    probability: probabilities[number],
    share: sum(data.examples.filter((row) => String(row.x) === String(pattern)).map((row) => row.share)),
  }));
  const top = Math.max(USUAL_TOP, ...all.flatMap((one) => [one.probability, one.share]));
  const groups = [all.filter((one) => one.share), all.filter((one) => !one.share)];
  const sides = groups.map((group) => Math.min(2.8 * em, (0.76 * width) / group.length));
  const fullBar = Math.max((height - sum(sides)) / 2 - 3.9 * em, 1);
  const titles = [`The data's ${groups[0].length} patterns`, `The other ${groups[1].length}`];

  return groups.map((group, line) => {
    const [side, pitch] = [sides[line], width / group.length];
    const start = line * (sides[0] + fullBar + 4.2 * em);
    const base = start + 2.7 * em + fullBar;
    const bars = group.map(({ pattern, number, probability, share }, at) => {
      const [centre, length] = [(at + 0.5) * pitch, (fullBar * probability) / top];
      const goal = base - (fullBar * share) / top;
      const dashes = `M${centre - 0.42 * pitch} ${goal}h${0.84 * pitch}`;
      const isShown = String(pattern) === String(x);
      const name = `Pattern ${pattern.join(" ")}${share ? ", in the data" : ""}: ${percent(probability, 1)}`;
      const part = {
        "data-part": `pattern ${number}`,
        role: "button",
        tabindex: -1,
        "aria-pressed": isShown,
      };
      const [reach, ring] = [fullBar + side + 2 * em, side + 5];
      const label = line
        ? (100 * probability).toFixed(probability < 0.0995 ? 1 : 0)
        : percent(probability, 1);
      const labelY =
        Math.min(base - length, share && base - length - goal < 1.4 * em ? goal : base) - 0.7 * em;
      return shape("g", { ...part, "aria-label": name }, [
        box(centre, start + 1.4 * em + reach / 2, pitch, reach, { fill: "none", "pointer-events": "all" }),
        box(centre, base - length / 2, side, length, { rx: 2, fill: share ? ACCENT : RIM }),
        ...(share ? [shape("path", { d: dashes, stroke: RIM, "stroke-dasharray": "4 3" })] : []),
        text(label, centre, labelY, { "font-size": line ? Math.min(0.9 * em, 0.5 * pitch) : em }),
        ...thumbnail(pattern, data.shape, [centre, base + 0.4 * em + side / 2, side]),
        box(centre, base + 0.4 * em + side / 2, ring, ring, {
          rx: 3,
          fill: "none",
          stroke: isShown ? MARK : "none",
          "stroke-width": 2.5,
        }),
      ]);
    });
    const total = percent(sum(group.map((one) => one.probability)), 1);
    const bold = { "font-weight": 600, "font-size": Math.min(1.1 * em, width / 23) };
    return shape("g", {}, [
      text(titles[line], 0, start + 0.7 * em, { ...bold, "text-anchor": "start" }),
      text(`Σ P(x) = ${total}`, width, start + 0.7 * em, { ...bold, "text-anchor": "end" }),
      ...bars,
    ]);
  });
}
