// The line above the panels: progress, scores, notes, a lesson's verdicts, and the buttons of a rewound stage.

import { button, element, setText } from "./dom.js";

export class Status {
  #progress = element("b");
  #activity = element("span");
  #bar = element("div");
  #invitation = element("p", "invitation");
  #scores = element("div", "scores");
  #additions = element("p");
  #badge = element("details", "badge", element("summary", "", "Not in the papers"), this.#additions);
  #notes = element("div", "notes");
  #verdicts = element("ul", "verdicts");
  #rewoundTo = element("b");
  /** What each list last showed, as JSON. @type {Map<Element, string>} */
  #shown = new Map();

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.branch = button("Branch here", () => stage.branch());
    this.branch.title = "Start a new run from this epoch. The present run stays on the Runs page.";
    const back = button("Back to now", () => stage.rewind(Infinity));
    this.rewound = element("div", "rewound", this.#rewoundTo, this.branch, back);
    const words = element("div", "", this.#progress, this.#activity);
    const progress = element("div", "progress", words, element("div", "bar", this.#bar));
    const parts = [
      progress,
      this.#invitation,
      this.rewound,
      this.#scores,
      this.#badge,
      this.#verdicts,
      this.#notes,
    ];
    this.root = element("div", "status", ...parts);
    this.root.hidden = true;
  }

  /** @param {Frame} frame */
  update({ status, rewound, canBranch, run }) {
    this.root.hidden = !status.progress;
    setText(this.#progress, status.progress);
    setText(this.#activity, status.activity);
    this.#bar.style.transform = `scaleX(${status.share})`;
    setText(this.#invitation, status.invitation);
    setText(this.#additions, status.badge);
    setText(this.#rewoundTo, rewound === null ? "" : `The pictures are from epoch ${rewound}`);
    this.#badge.hidden = !status.badge;
    this.rewound.hidden = rewound === null;
    this.branch.hidden = !canBranch;
    this.#scores.hidden = Boolean(status.invitation) || rewound !== null;
    this.#fill(this.#scores, run, status.scores, ({ label, text, apart, concealed }) => {
      const value = element("b", "", text);
      const reveal = button("Show", () => reveal.replaceWith(value));
      reveal.title = "Choose settings by the validation score. Look at the test score once, at the end.";
      return element("div", apart ? "apart" : "", element("small", "", label), concealed ? reveal : value);
    });
    this.#fill(this.#notes, run, status.notes, (note) => element("p", "", note));
    this.#fill(this.#verdicts, run, status.verdicts, ({ word, holds, says, figures }) => {
      const badge = element("b", holds === null ? "" : holds ? "yes" : "no", word);
      return element("li", "", badge, `${says} `, element("small", "", figures));
    });
  }

  /**
   * Makes a list's items anew, but only if they or the run have changed.
   * @template Item
   * @param {Element} list @param {string} run @param {Item[]} items @param {(item: Item) => Element} make
   */
  #fill(list, run, items, make) {
    const text = JSON.stringify([run, items]);
    if (this.#shown.get(list) !== text) list.replaceChildren(...items.map(make));
    this.#shown.set(list, text);
  }
}
