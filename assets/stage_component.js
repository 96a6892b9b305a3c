// The stage as a Streamlit component. Streamlit calls this again whenever the page gives it new data.

/** @type {WeakMap<Node, Promise<any>>} */
const mounted = new WeakMap();

/** @param {Node} parent @param {string} folder */
async function mount(parent, folder) {
  const [{ Stage }, { SocketSource }, { decodeText }] = await Promise.all(
    ["stage", "socket", "wire"].map((name) => import(`${location.origin}${folder}/${name}.js`)),
  );
  return { stage: new Stage(parent), SocketSource, decodeText };
}

/** @param {{ parentElement: Node, data: any, setTriggerValue: (name: string, value: unknown) => void }} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const ready = mounted.get(parentElement) ?? mount(parentElement, data.modules);
  mounted.set(parentElement, ready);
  ready.then(({ stage, SocketSource, decodeText }) => {
    // The page reruns when a frame shows that its buttons are out of date, as when the run has finished.
    let known = data.state;
    stage.listeners = {
      onUnit: (/** @type {number} */ unit) => setTriggerValue("unit", unit),
      onBranch: (/** @type {string} */ run, /** @type {number} */ epoch) => setTriggerValue("branch", { run, epoch }),
      onFrame: (/** @type {Frame} */ { state }) => {
        if (state && state !== known) setTriggerValue("outdated", state);
        known = state;
      },
    };
    if (data.still) return stage.show(decodeText(data.still));
    if (stage.source?.credentials.feed !== data.credentials.feed) {
      stage.source?.close();
      const address = new URL(data.socket, location.origin.replace(/^http/, "ws"));
      stage.source = new SocketSource(stage, address, data.credentials);
    }
  });
  return () =>
    ready.then(({ stage }) => {
      stage.source?.close();
      stage.source = undefined;
    });
}
