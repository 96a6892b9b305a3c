// A frame's bytes: the length of its JSON, that JSON, and then the arrays that it refers to.

/** @param {ArrayBuffer} buffer @returns {Frame} */
export function decode(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  const frame = JSON.parse(text);
  /** @param {any} node */
  const attach = (node) => {
    for (const [key, value] of Object.entries(node)) {
      if (!value || typeof value !== "object" || typeof value[0] === "string") continue;
      if ("bytes" in value) node[key] = new Uint8Array(buffer, 4 + length + value.at, value.bytes);
      else attach(value);
    }
  };
  attach(frame);
  return frame;
}

/** A frame that came inside a page, and not over a socket. @param {string} base64 */
export function decodeText(base64) {
  return decode(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
}
