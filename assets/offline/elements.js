// Finding the elements that the page's template has made.

/** @template {Element} Kind @param {string} selector @param {new () => Kind} kind */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return found;
}
