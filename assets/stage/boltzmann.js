// An RBM so small that every state can be summed: the energy, exact probabilities and Gibbs steps.
// It repeats rbmcore/models, and tests/browser/test_machine.py holds it against those.

/** @param {number} input */
const sigmoid = (input) => 1 / (1 + Math.exp(-input));
/** @param {number} input */
const softplus = (input) => Math.max(input, 0) + Math.log1p(Math.exp(-Math.abs(input)));
/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
/** @param {number[]} left @param {number[]} right */
const dot = (left, right) => sum(left.map((value, at) => value * right[at]));

/** @param {number[]} logs */
function logSumExp(logs) {
  const top = Math.max(...logs);
  return top + Math.log(sum(logs.map((log) => Math.exp(log - top))));
}

/** Each unit is 1 with its chance, and otherwise 0. @param {number[]} chances */
export function sample(chances) {
  return chances.map((chance) => Number(Math.random() < chance));
}

/** The pixels are x, the hidden units h and the label y. A model with no label has the one label 0. */
export class Boltzmann {
  /** @param {MachineWeights} parameters @param {Block[]} blocks */
  constructor({ weights, hiddenBias, visibleBias, classBias }, blocks) {
    this.weights = weights;
    this.hiddenBias = hiddenBias;
    this.visibleBias = visibleBias;
    this.classBias = classBias;
    /** The class that each hidden unit belongs to, or null if all share it. */
    this.owners = blocks.flatMap((block) => Array.from({ length: block.size }, () => block.label));
    const count = visibleBias.length;
    /** Every x, counting in binary. */
    this.patterns = Array.from({ length: 2 ** count }, (_, number) =>
      visibleBias.map((_, pixel) => (number >> (count - 1 - pixel)) & 1),
    );
  }

  /** Sets to 0 the units of the other classes, which the label switches off. @param {number[]} h @param {number} y */
  gated(h, y) {
    return h.map((value, unit) => ((this.owners[unit] ?? y) === y ? value : 0));
  }

  /** @param {number[]} x */
  #inputs(x) {
    return this.weights.map((filter, unit) => dot(filter, x) + this.hiddenBias[unit]);
  }

  /**
   * The weights between units that are both on, and the biases of those that are on. The energy is minus both.
   * @param {number[]} x @param {number[]} h @param {number} y
   */
  energyTerms(x, h, y) {
    const on = this.gated(h, y);
    return {
      weights: sum(this.weights.map((filter, unit) => on[unit] * dot(filter, x))),
      biases: dot(this.visibleBias, x) + dot(this.hiddenBias, on) + this.classBias[y],
    };
  }

  /** @param {number[]} x @param {number[]} h @param {number} y */
  energy(x, h, y) {
    return -sum(Object.values(this.energyTerms(x, h, y)));
  }

  /** log Σₕ exp(−E) for each label, which is minus the free energy. @param {number[]} x */
  #scores(x) {
    const gains = this.#inputs(x).map(softplus);
    return this.classBias.map((bias, y) => bias + dot(this.visibleBias, x) + sum(this.gated(gains, y)));
  }

  logPartition() {
    return logSumExp(this.patterns.flatMap((x) => this.#scores(x)));
  }

  /** P(x) of each pattern: Xie eq. 3, and Luo eq. 9 summed over the label. */
  probabilities() {
    const logZ = this.logPartition();
    return this.patterns.map((x) => Math.exp(logSumExp(this.#scores(x)) - logZ));
  }

  /** P(y | x), Luo eq. 13. @param {number[]} x */
  labelGiven(x) {
    const scores = this.#scores(x);
    return scores.map((score) => Math.exp(score - logSumExp(scores)));
  }

  /** Every unit's answer, as if the label were its own. @param {number[]} x */
  features(x) {
    return this.#inputs(x).map(sigmoid);
  }

  /** P(h = 1 | x, y): Xie eq. 4, Luo eq. 10 and 11. @param {number[]} x @param {number} y */
  hiddenGiven(x, y) {
    return this.gated(this.features(x), y);
  }

  /** P(x = 1 | h, y): Xie eq. 5, Luo eq. 12. @param {number[]} h @param {number} y */
  visibleGiven(h, y) {
    const on = this.gated(h, y);
    return this.visibleBias.map((bias, pixel) =>
      sigmoid(bias + sum(this.weights.map((filter, unit) => on[unit] * filter[pixel]))),
    );
  }
}
