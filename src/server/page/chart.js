import { shape } from "./dom.js";
import { number } from "./words.js";

const HEIGHT = 280;
const MARGIN = { top: 14, right: 16, bottom: 30, left: 76 };

/** A line through points of `{time, value, when, label, isSure, open}`, oldest first. */
export function lineChart(points, width, description) {
  const values = points.map(({ value }) => value);
  const levels = roundLevels(Math.min(...values), Math.max(...values));
  const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);
  const x = scale(points[0].time, points.at(-1).time, MARGIN.left, width - MARGIN.right);
  const y = scale(levels[0], levels.at(-1), HEIGHT - MARGIN.bottom, MARGIN.top);
  const level = (value) => [
    shape("line", { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value) }),
    shape("text", { x: MARGIN.left / 2 - 4, y: y(value) + 4, "text-anchor": "middle" }, number(value, { notation: "compact", maximumSignificantDigits: 4 })),
  ];
  let labelled = -Infinity;
  const tick = (point) => {
    const at = Math.min(x(point.time), width - 52);
    if (at - labelled < 115) return null;
    labelled = at;
    return shape("text", { x: at, y: HEIGHT - 6, "text-anchor": "middle" }, point.when);
  };
  const dot = (point) => shape("circle",
    { cx: x(point.time), cy: y(point.value), r: 5, class: point.isSure ? null : "unsure", onclick: point.open },
    shape("title", {}, `${point.when}: ${point.label}`));
  return shape("svg", { class: "chart", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description },
    levels.map(level),
    points.map(tick),
    shape("polyline", { points: points.map((point) => `${x(point.time)},${y(point.value)}`).join(" ") }),
    points.map(dot));
}

/** About five round numbers that span from `low` to `high`. */
function roundLevels(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, index) => (first + index) * step);
}
