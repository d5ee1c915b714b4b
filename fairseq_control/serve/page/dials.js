// A control for each dial in a model's description. Each starts at neutral.

import { capitalised, element } from "./dom.js";

const NEUTRAL = "";
const LENGTHS = ["length", "characters"];
const PERCENT = { low: 60, high: 140, step: 5 }; // what a retrofitted model accepts
const MAX_STEPS = 20; // of any other slider

/** Each dial as `{ node, request }`. `request()` gives its NAME=VALUE, or "" while it is neutral. */
export function dialsOf(model) {
  return Object.entries(model.attributes).map(([name, dial]) => {
    const { node, value } = control(name, dial, model.has_neutral !== false);
    return { node, request: () => (value() === NEUTRAL ? "" : `${name}=${value()}`) };
  });
}

/** A model with plain tags has no neutral, so its dials start at their first level or their median. */
function control(name, dial, hasNeutral) {
  if (dial.levels) {
    const levels = Object.keys(dial.levels);
    // "unknown" labels the training sentences that show no level. Beside neutral it would only confuse.
    return radioGroup(name, hasNeutral ? [NEUTRAL, ...levels.filter((x) => x !== "unknown")] : levels);
  }
  if (hasNeutral && LENGTHS.includes(name)) return slider(name, percentages(dial), NEUTRAL);
  const start = hasNeutral ? NEUTRAL : rounded(dial.median, 3);
  return slider(name, numbers(dial, start), start);
}

function radioGroup(name, values) {
  const inputs = values.map((value, i) => element("input", { type: "radio", name, value, checked: i === 0 }));
  const labels = inputs.map((x) =>
    element("label", {}, x, element("span", {}, titled(x.value || "neutral"))),
  );
  const legend = element("legend", { className: "title" }, titled(name));
  return {
    node: element("fieldset", {}, legend, element("div", { className: "levels" }, ...labels)),
    value: () => inputs.find((input) => input.checked).value,
  };
}

/** A slider over `stops`, the values from left to right. */
function slider(name, stops, start) {
  const id = `dial-${name}`;
  const input = element("input", { id, type: "range", max: stops.length - 1, value: stops.indexOf(start) });
  const shown = element("span", { className: "hint", ariaHidden: "true" });
  const label = element("label", { className: "title", htmlFor: id }, titled(name));
  const node = element("div", { className: "slider" }, label, shown, input);
  const value = () => stops[input.value];
  const show = () => {
    shown.textContent = input.ariaValueText = value() === NEUTRAL ? "Neutral" : value();
    node.classList.toggle("turned", value() !== start);
    input.style.setProperty("--value", input.value / input.max);
  };
  input.style.setProperty("--start", input.value / input.max);
  input.addEventListener("input", show);
  show();
  return { node, value };
}

/** Shares of the neutral translation's length, as far as the model accepts them. */
function percentages({ accepted, median }) {
  const [low, high] = accepted.map((limit) => (100 * limit) / median);
  const stops = multiples(PERCENT.step, Math.max(low, PERCENT.low), Math.min(high, PERCENT.high));
  return stops.map((percent) => (percent === 100 ? NEUTRAL : `${percent}%`));
}

/** Round values within the training range, with `start` at the place of the median. */
function numbers({ trained: [low, high], median }, start) {
  const least = (high - low) / MAX_STEPS || 1;
  const step = [1, 2, 5, 10].map((x) => x * 10 ** Math.floor(Math.log10(least))).find((x) => x >= least);
  const stops = multiples(step, low, high).filter((x) => x !== start);
  return [...stops.filter((x) => x < median), start, ...stops.filter((x) => x >= median)];
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => rounded((first + i) * step, 12)); // 3 × 0.1 is not quite 0.3
}

const rounded = (number, digits) => Number(number.toPrecision(digits));
const titled = (name) => capitalised(name.replaceAll("_", " "));
