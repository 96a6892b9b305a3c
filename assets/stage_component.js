// The stage as a Streamlit component. Streamlit calls this again whenever the page gives it new data.

/** How long the page may take to catch up by itself, as it does after a click, and how soon to ask again. */
const GRACE_MS = 300;
const ASK_AGAIN_MS = 2000;
const REPLAY_MS = 140;

/**
 * A live stage has a `socket`, a `key`, a `run` and a `state`. One at rest has `frames` and a `height`.
 * @typedef {object} Given
 * @property {string} modules
 * @property {string} socket
 * @property {string} key
 * @property {string} run
 * @property {string} state
 * @property {string[]} [frames]
 * @property {string} [height]
 */

/** @param {string} folder @param {string} name */
const load = (folder, name) => import(`${location.origin}${folder}/${name}.js`);

class Mounted {
  /** The states of the run that the last frame showed, and that the page's controls were drawn for. */
  #shown = "";
  #drawn = "";
  #timer = 0;
  /** The run of the last frame. */
  #run = "";

  /** @param {Node} parent @param {any[]} modules */
  constructor(parent, [{ Stage }, { SocketSource }, { decodeText }]) {
    this.stage = new Stage(parent);
    this.SocketSource = SocketSource;
    this.decodeText = decodeText;
  }

  /** @param {Component<Given>} component */
  update({ data, setTriggerValue }) {
    const { stage } = this;
    stage.listeners = {
      onUnit: (/** @type {number} */ unit) => setTriggerValue("unit", unit),
      onBranch: (/** @type {string} */ run, /** @type {number} */ epoch) =>
        setTriggerValue("branch", { run, epoch }),
      // A server that has restarted knows no key until the page has rerun, which Streamlit does not do unasked.
      onLost: () => setTriggerValue("outdated", Date.now()),
      onFrame: (/** @type {Frame} */ { state, run }) => {
        this.#run = run;
        if (state) this.#fadeUnless(data.run);
        this.#shown = state;
        if (state) this.#keepControlsFresh(setTriggerValue);
      },
    };
    if (data.frames) {
      stage.root.style.setProperty("--stage-height", data.height);
      return this.#replay(data.frames);
    }
    this.#drawn = data.state;
    this.#fadeUnless(data.run);
    this.#stopTimer();
    if (this.#shown) this.#keepControlsFresh(setTriggerValue);
    if (stage.source?.key !== data.key) {
      stage.source?.close();
      const address = new URL(data.socket, location.origin.replace(/^http/, "ws"));
      stage.source = new this.SocketSource(stage, address, data.key);
    }
  }

  /**
   * Reruns the page when its controls are out of date, as when the run has finished.
   * @param {Component<Given>["setTriggerValue"]} trigger
   */
  #keepControlsFresh(trigger) {
    const ask = () => {
      trigger("outdated", this.#shown);
      this.#timer = setTimeout(ask, ASK_AGAIN_MS);
    };
    if (this.#shown === this.#drawn) this.#stopTimer();
    else this.#timer ||= setTimeout(ask, GRACE_MS);
  }

  /** A new run's first frame can take a while, and the last run's pictures must not pass for it. @param {string} run */
  #fadeUnless(run) {
    this.stage.root.classList.toggle("outdated", this.#run !== "" && this.#run !== run);
  }

  /** @param {string[]} frames */
  #replay([first, ...later]) {
    this.#stopTimer();
    this.stage.show(this.decodeText(first));
    if (later.length) this.#timer = setTimeout(() => this.#replay(later), REPLAY_MS);
  }

  #stopTimer() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  close() {
    this.#stopTimer();
    this.stage.source?.close();
    this.stage.source = undefined;
  }
}

/** @type {WeakMap<Node, Promise<Mounted>>} */
const mounted = new WeakMap();

/** @param {Component<Given>} component */
export default function (component) {
  const { parentElement, data } = component;
  const ready =
    mounted.get(parentElement) ??
    Promise.all(["stage", "socket", "wire"].map((name) => load(data.modules, name))).then(
      (modules) => new Mounted(parentElement, modules),
    );
  mounted.set(parentElement, ready);
  ready.then((one) => one.update(component));
  return () => ready.then((one) => one.close());
}
