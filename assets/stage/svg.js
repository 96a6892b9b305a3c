// Drawings as plain values. Putting one into the page changes only what differs, so the focus stays put.

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {Record<string, string | number | boolean>} Attributes */
/** @typedef {{ tag: string, attributes: Attributes, content: Shape[] | string }} Shape */

/** @param {string} tag @param {Attributes} attributes @param {Shape[] | string} content @returns {Shape} */
export function shape(tag, attributes, content = []) {
  return { tag, attributes, content };
}

/** Centred on its place, unless `more` says otherwise. @param {string} words @param {number} x @param {number} y @param {Attributes} more */
export function text(words, x, y, more = {}) {
  return shape("text", { x, y, dy: "0.35em", "text-anchor": "middle", ...more }, words);
}

/** A rectangle about its centre. @param {number} x @param {number} y @param {number} width @param {number} height @param {Attributes} more */
export function box(x, y, width, height, more) {
  return shape("rect", { x: x - width / 2, y: y - height / 2, width, height, ...more });
}

/** @param {string} tag */
export function svgElement(tag) {
  return document.createElementNS(SVG, tag);
}

/** Makes `node` look like the shape. @param {Element} node @param {Shape} wanted */
export function draw(node, { attributes, content }) {
  for (const name of node.getAttributeNames()) if (!(name in attributes)) node.removeAttribute(name);
  for (const [name, value] of Object.entries(attributes)) {
    const written = String(typeof value === "number" ? Math.round(100 * value) / 100 : value);
    if (node.getAttribute(name) !== written) node.setAttribute(name, written);
  }
  if (typeof content === "string") {
    if (node.textContent !== content) node.textContent = content;
    return;
  }
  content.forEach((child, at) => {
    const present = node.children[at];
    if (!present) node.append(svgElement(child.tag));
    else if (present.tagName !== child.tag) present.replaceWith(svgElement(child.tag));
    draw(node.children[at], child);
  });
  while (node.children.length > content.length) node.lastElementChild?.remove();
}

/** The drawing as a file of its own. @param {Shape} drawing */
export function fileAddress(drawing) {
  const root = svgElement("svg");
  draw(root, drawing);
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(root))}`;
}
