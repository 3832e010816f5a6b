// Building blocks. Strings only ever become text nodes, so no id can turn into markup.

/**
 * @typedef {Node | string} Child
 * @typedef {{element: HTMLElement, title: string, refresh: () => Promise<void>}} View
 */

/**
 * @template {Element} E
 * @param {E} node @param {Record<string, string | number>} attributes @param {Child[]} children
 */
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string | number>} [attributes] @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag @param {Record<string, string | number>} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces a node's children, unless they are the same, so that a refresh spares what the reader
 * has selected. A link that had the focus keeps it.
 * @param {Element} node @param {Child[]} children
 */
export function fill(node, ...children) {
  const fresh = /** @type {Element} */ (node.cloneNode());
  fresh.append(...children);
  if (fresh.isEqualNode(node)) return;
  const focused = node.contains(document.activeElement) && document.activeElement;
  node.replaceChildren(...fresh.childNodes);
  if (focused instanceof HTMLAnchorElement) {
    const links = [...node.querySelectorAll("a")];
    links.find((link) => link.href === focused.href)?.focus({ preventScroll: true });
  }
}

/**
 * @param {{title: string, note?: Child, width?: string, tools?: Child}} head
 * @param {Child[]} children
 */
export function card({ title, note = "", width = "", tools = "" }, ...children) {
  const words = html("div", {}, html("h2", {}, title), html("p", { class: "note" }, note));
  const heading = html("div", { class: "heading" }, words, tools);
  return html("section", { class: `card ${width}`, "aria-label": title }, heading, ...children);
}

/** @param {string} label @param {string} value @param {string} detail */
export function tile(label, value, detail) {
  const parts = [html("span", {}, label), html("strong", {}, value), html("span", {}, detail)];
  return html("div", { class: "tile" }, ...parts);
}

/** @param {string} text */
export function empty(text) {
  return html("p", { class: "empty" }, text);
}

/** @param {string} text @param {number} index Picks the colour. */
export function key(text, index) {
  return html("span", { class: `key ${seriesClass(index)}` }, text);
}

/** @param {number} index */
export function seriesClass(index) {
  return `series-${index % 5}`;
}

/** @param {import("./api.js").Pool} pool @param {string} id */
export function playerLink(pool, id) {
  return html("a", { class: "id", href: pool.link("player", { id }) }, id);
}

/**
 * @param {string} label @param {[value: string, text: string][]} choices @param {string} chosen
 * @param {(value: string) => void} onChange
 */
export function chooser(label, choices, chosen, onChange) {
  const options = choices.map(([value, text]) => html("option", { value }, text));
  const select = html("select", { "aria-label": label }, ...options);
  select.value = chosen;
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

/**
 * @template Row
 * @typedef {{name: string, cell: (row: Row) => Child, style?: string, help?: string}} Column
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows @param {string} whenEmpty
 */
export function table(columns, rows, whenEmpty) {
  if (rows.length === 0) return empty(whenEmpty);
  const head = columns.map(({ name, style = "", help = "" }) =>
    html("th", { class: style, scope: "col", title: help }, name),
  );
  const body = rows.map((row) =>
    html(
      "tr",
      {},
      ...columns.map(({ cell, style = "" }) => html("td", { class: style }, cell(row))),
    ),
  );
  const parts = [html("thead", {}, html("tr", {}, ...head)), html("tbody", {}, ...body)];
  return html("div", { class: "scroll" }, html("table", {}, ...parts));
}
