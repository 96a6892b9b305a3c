// The forward passes of Luo's hybrid RBM, for one row. rbmcore/models/hybrid.py and swap.py are the originals,
// and the browser tests hold these against them.

const sigmoid = (/** @type {number} */ input) => 1 / (1 + Math.exp(-input));
const softplus = (/** @type {number} */ input) => Math.max(input, 0) + Math.log1p(Math.exp(-Math.abs(input)));

export class Hybrid {
  #data;
  #weights;

  /** @param {HybridData} data @param {number} classes */
  constructor(data, classes) {
    const { integers, scale } = data.weights;
    this.#data = data;
    this.#weights = Float32Array.from(new Int16Array(integers.slice().buffer), (value) => value * scale);
    this.classes = classes;
    this.perClass = data.relevantUnits / classes;
    this.units = data.hiddenBias.length;
  }

  /** What x sends to the units from `first` up to `end`. @param {Float64Array} x @param {number} first @param {number} end */
  #inputs(x, first, end) {
    const [{ centre, hiddenBias }, weights] = [this.#data, this.#weights];
    const centred = x.map((value, at) => value - centre[at]);
    return Float64Array.from(hiddenBias.slice(first, end), (bias, place) => {
      const start = (first + place) * x.length;
      let sum = bias;
      for (let at = 0; at < x.length; at++) sum += weights[start + at] * centred[at];
      return sum;
    });
  }

  /** `base` plus what the units from `first` on send down. @param {ArrayLike<number>} base @param {Float64Array} states @param {number} first */
  #drive(base, states, first) {
    const [drive, weights] = [Float64Array.from(base), this.#weights];
    states.forEach((state, place) => {
      const start = (first + place) * drive.length;
      for (let at = 0; at < drive.length; at++) drive[at] += state * weights[start + at];
    });
    return drive;
  }

  /** Every unit's probability, as if the row were of its class (Luo eq. 10 and 11). @param {Float64Array} x */
  features(x) {
    return this.#inputs(x, 0, this.units).map(sigmoid);
  }

  /** P(y | x), Luo eq. 13 and 21. @param {Float64Array} x @param {number} temperature */
  classProbabilities(x, temperature) {
    const scores = Array.from({ length: this.classes }, (_, label) => {
      const inputs = this.#inputs(x, label * this.perClass, (label + 1) * this.perClass);
      return inputs.reduce((sum, input) => sum + softplus(input), this.#data.classBias[label] ?? 0);
    });
    const highest = Math.max(...scores);
    const odds = scores.map((score) => Math.exp((score - highest) / temperature));
    const total = odds.reduce((sum, one) => sum + one);
    return odds.map((one) => one / total);
  }

  /**
   * The row redrawn as each of the classes. The irrelevant units are held, the class's own start fully on,
   * and then the means of x and h take turns (Luo eq. 12 and 11).
   * @param {Float64Array} x @param {number[]} labels @param {number} steps
   */
  swaps(x, labels, steps) {
    const { relevantUnits, visibleBias, gaussian } = this.#data;
    const shared = this.#inputs(x, relevantUnits, this.units).map(sigmoid);
    const held = this.#drive(visibleBias, shared, relevantUnits);
    return labels.map((label) => {
      const first = label * this.perClass;
      let [redrawn, h] = [x, new Float64Array(this.perClass).fill(1)];
      for (let step = 0; step < steps; step++) {
        const drive = this.#drive(held, h, first);
        redrawn = gaussian ? drive : drive.map(sigmoid);
        h = this.#inputs(redrawn, first, first + this.perClass).map(sigmoid);
      }
      return redrawn;
    });
  }
}
