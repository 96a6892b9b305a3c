// What every page needs of the browser, and Streamlit does not do. ui/shell.py defines SLIGHT.

// Streamlit adds an entry to the history for each key that a page writes to the URL. Here one action of a
// person adds one entry at most, and only if it leads to another view. Keys such as "set.lam" are a form's
// fields, and as slight as those in SLIGHT.
function keepHistoryShort() {
  const push = history.pushState.bind(history),
    replace = history.replaceState.bind(history);
  /** @param {string | URL | null} [address] */
  const view = (address) => {
    const url = new URL(address ?? "", location.href);
    const keys = [...url.searchParams].filter(([key]) => !SLIGHT.includes(key) && !key.includes("."));
    return JSON.stringify([url.pathname, keys.sort()]);
  };
  let acted = false;
  for (const type of ["pointerup", "click", "keydown"]) addEventListener(type, () => (acted = true), true);

  // The entries that Streamlit made before this script ran are the first view again, with its URL half
  // written. They get depths below 0 as they are met, and Back and Forward pass through them.
  let depth = history.state?.depth ?? 0;
  let shown = location.href;
  /** @param {History["pushState"]} how @param {string | URL | null} [address] */
  const write = (how, address) => {
    how({ depth }, "", address);
    shown = location.href;
  };
  write(replace);
  history.replaceState = (_state, _title, address) => write(replace, address);
  history.pushState = (_state, _title, address) => {
    if (!acted || view(address) === view(location.href)) return write(replace, address);
    [acted, depth] = [false, 0];
    write(replace);
    write(push, address);
  };
  addEventListener(
    "popstate",
    (event) => {
      const before = depth;
      [acted, depth] = [false, event.state?.depth ?? (location.hash ? 0 : depth - 1)];
      if (depth === 0) return write(replace);
      event.stopImmediatePropagation();
      write(replace, shown);
      history.go(Math.sign(depth - before));
    },
    true,
  );
}

// A controlled widget whose value is refused or set from elsewhere is replaced (ui/widgets.py).
function keepFocus() {
  /** @type {Element | undefined} */
  let held;
  /** @type {string | undefined} */
  let key;
  addEventListener("pointerdown", () => (key = undefined), true);
  addEventListener("focusin", ({ target }) => {
    held = /** @type {Element} */ (target);
    const classes = held.closest(".stElementContainer")?.className;
    key = classes?.match(/st-key-\S+/)?.[0].replace(/--\d+$/, "");
  });
  new MutationObserver(() => {
    if (!key || held?.isConnected || document.activeElement !== document.body) return;
    const input = document.querySelector(`[class*="${key}--"] input`);
    if (input instanceof HTMLElement) input.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true });
}

if (!("rbmlabShell" in window)) {
  Object.assign(window, { rbmlabShell: true });
  keepHistoryShort();
  keepFocus();
}
