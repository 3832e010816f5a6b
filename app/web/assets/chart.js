// A line chart in SVG, drawn at the size that it is shown.
import { empty, html, key, seriesClass, svg } from "./dom.js";

/**
 * @typedef {{x: number, y: number | null, low?: number, high?: number}} Point A null is a gap.
 * @typedef {{name: string, points: Point[], colour?: number, dots?: boolean}} Series
 * @typedef {(value: number) => string} Format
 * @typedef {object} Plot
 * @property {Series[]} series
 * @property {Format} formatX
 * @property {Format} formatY
 * @property {Format} [formatValue] In the tooltip; by default as on the axis.
 * @property {number} [topAtLeast] Starts the axis at zero, and keeps a flat line off its top.
 * @property {boolean} [diagonal] Shows where y equals x.
 * @typedef {{x: Scale, y: Scale, ticks: number[], from: number, to: number, left: number}} Frame
 * @typedef {(value: number) => number} Scale
 */

const margin = { top: 8, right: 8, bottom: 22 };

/**
 * Round values that cover the range.
 * @param {number} low @param {number} high
 */
function roundTicks(low, high) {
  const rough = (high - low || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const steps = Math.max(1, Math.ceil(high / step - 1e-9) - first);
  return Array.from({ length: steps + 1 }, (_, i) => (first + i) * step);
}

/** @param {Plot} plot @param {number} width @param {number} height @returns {Frame} */
function frameOf(plot, width, height) {
  const points = plot.series.flatMap((series) => series.points);
  const xs = points.map((point) => point.x);
  const ys = points.flatMap(({ y, low, high }) => (y === null ? [] : [low ?? y, high ?? y]));
  if (plot.topAtLeast !== undefined) ys.push(0, plot.topAtLeast);
  if (plot.diagonal) ys.push(...xs);
  const ticks = roundTicks(Math.min(...ys), Math.max(...ys));
  const [bottom, top] = [ticks[0], ticks[ticks.length - 1]];
  const [from, to] = plot.diagonal
    ? [0.5, Math.ceil(Math.max(0.55, ...xs) * 10) / 10]
    : [Math.min(...xs), Math.max(...xs)];
  const left = 12 + 6.5 * Math.max(...ticks.map((tick) => plot.formatY(tick).length));
  const [across, up] = [width - left - margin.right, height - margin.top - margin.bottom];
  return {
    x: (value) => left + (across * (value - from)) / (to - from || 1),
    y: (value) => margin.top + (up * (top - value)) / (top - bottom),
    ticks,
    from,
    to,
    left,
  };
}

/** @param {Plot} plot @param {Frame} frame @param {number} width @param {number} height */
function drawAxes(plot, { x, y, ticks, from, to, left }, width, height) {
  const parts = ticks.flatMap((tick) => [
    svg("line", { class: "rule", x1: left, x2: width - margin.right, y1: y(tick), y2: y(tick) }),
    svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, plot.formatY(tick)),
  ]);
  const gaps = width > 560 ? 4 : 2;
  for (let i = 0; i <= (to > from ? gaps : 0); i++) {
    const value = from + ((to - from) * i) / gaps;
    const anchor = i === 0 ? "start" : i === gaps ? "end" : "middle";
    const place = { x: x(value), y: height - 4, "text-anchor": anchor };
    parts.push(svg("text", place, plot.formatX(value)));
  }
  if (plot.diagonal) {
    const [a, b] = [Math.max(from, ticks[0]), Math.min(to, ticks[ticks.length - 1])];
    parts.push(svg("line", { class: "guide", x1: x(a), y1: y(a), x2: x(b), y2: y(b) }));
  }
  return parts;
}

/** @param {Series} series @param {number} colour @param {Frame} frame */
function drawSeries(series, colour, { x, y }) {
  /** @param {Point} point @param {number | null | undefined} value */
  const at = (point, value) => `${x(point.x).toFixed(1)},${y(value ?? 0).toFixed(1)}`;
  const group = svg("g", { class: seriesClass(colour) });
  const banded = series.points.filter((point) => point.low !== undefined);
  if (banded.length > 0) {
    const upper = banded.map((point) => at(point, point.high));
    const lower = banded.map((point) => at(point, point.low)).reverse();
    group.append(svg("polygon", { class: "band", points: [...upper, ...lower].join(" ") }));
  }
  // A run of one point has no length, and shows as its line's round cap.
  const steps = series.points.map((point, i) => {
    if (point.y === null) return "";
    return series.points[i - 1]?.y == null ? `M${at(point, point.y)}h0` : `L${at(point, point.y)}`;
  });
  group.append(svg("path", { class: "line", d: steps.join("") }));
  for (const point of series.dots ? series.points : []) {
    group.append(svg("circle", { class: "dot", cx: x(point.x), cy: y(point.y ?? 0), r: 3 }));
  }
  return group;
}

export class Chart {
  /** @type {Plot | undefined} */
  #plot;
  /** @type {number | undefined} Where the pointer is, in pixels from the left. */
  #pointer;
  #canvas = svg("svg", { "aria-hidden": "true" });
  #overlay = html("div");

  /** @param {string} label @param {number} height @param {string} whenEmpty */
  constructor(label, height, whenEmpty) {
    this.height = height;
    this.whenEmpty = whenEmpty;
    const role = { class: "chart", role: "img", "aria-label": label };
    this.element = html("div", role, this.#canvas, this.#overlay);
    this.element.style.height = `${height}px`;
    new ResizeObserver(() => this.#draw()).observe(this.element);
    this.element.addEventListener("pointermove", (event) => {
      this.#pointer = event.clientX - this.element.getBoundingClientRect().left;
      this.#draw();
    });
    this.element.addEventListener("pointerleave", () => {
      this.#pointer = undefined;
      this.#draw();
    });
  }

  /** @param {Plot} plot */
  show(plot) {
    this.#plot = plot;
    this.#draw();
  }

  #draw() {
    const [plot, width] = [this.#plot, this.element.clientWidth];
    this.#canvas.replaceChildren();
    this.#overlay.replaceChildren();
    if (!plot || width === 0) return;
    if (!plot.series.some((series) => series.points.some((point) => point.y !== null))) {
      this.#overlay.append(empty(this.whenEmpty));
      return;
    }
    const frame = frameOf(plot, width, this.height);
    this.#canvas.setAttribute("width", String(width));
    this.#canvas.setAttribute("height", String(this.height));
    const lines = plot.series.map((series, i) => drawSeries(series, series.colour ?? i, frame));
    this.#canvas.append(...drawAxes(plot, frame, width, this.height), ...lines.reverse());
    if (this.#pointer !== undefined) this.#drawTooltip(plot, frame, this.#pointer, width);
  }

  /** @param {Plot} plot @param {Frame} frame @param {number} pointer @param {number} width */
  #drawTooltip(plot, { x, y }, pointer, width) {
    const tooltip = html("div", { class: "tooltip" });
    /** @param {Point} point */
    const distance = (point) => Math.abs(x(point.x) - pointer);
    for (const [i, series] of plot.series.entries()) {
      const [point] = series.points.toSorted((a, b) => distance(a) - distance(b));
      if (point?.y == null) continue;
      const colour = series.colour ?? i;
      const dot = { class: `dot ${seriesClass(colour)}`, cx: x(point.x), cy: y(point.y), r: 4.5 };
      this.#canvas.append(svg("circle", dot));
      const value = (plot.formatValue ?? plot.formatY)(point.y);
      const where = html("span", { class: "muted" }, ` at ${plot.formatX(point.x)}`);
      tooltip.append(html("div", {}, key(`${series.name} ${value}`, colour), where));
    }
    tooltip.style[pointer < width / 2 ? "right" : "left"] = "0";
    if (tooltip.hasChildNodes()) this.#overlay.append(tooltip);
  }
}
