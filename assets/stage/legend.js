// A legend across the top of a canvas, on as many lines as it needs.

/**
 * Paints the names, and gives the height that they took.
 * @template {{ name: string }} Entry
 * @param {CanvasRenderingContext2D} context
 * @param {Entry[]} entries
 * @param {{ width: number, size: number, symbolWidth: number }} room
 * @param {(entry: Entry, x: number, y: number) => void} paintSymbol
 */
export function paintLegend(context, entries, { width, size, symbolWidth }, paintSymbol) {
  let x = 0;
  let y = 0.7 * size;
  for (const entry of entries) {
    const length = symbolWidth + 4 + Math.min(context.measureText(entry.name).width, width / 2);
    if (x && x + length > width) [x, y] = [0, y + 1.25 * size];
    context.save();
    paintSymbol(entry, x, y);
    context.restore();
    context.fillText(entry.name, x + symbolWidth + 4, y, width / 2);
    x += length + 0.8 * size;
  }
  return y + 0.7 * size;
}
