// The translation that follows the text and the settings as they change.

import { translate } from "./api.js";
import { compared } from "./changes.js";
import { byId, counted, sentence } from "./dom.js";
import { limit, settings } from "./settings.js";

const PAUSE_MS = 250; // without typing, before the server is asked
const MAX_CHARACTERS = 5000; // keeps an answer quick, and the comparison of its words too
const SMALL_TYPE_FROM = 300; // characters
const REPHRASED = "Rephrased for the limit.";
const UNCHANGED = "The same as the neutral translation.";

let timer;
let pending = new AbortController();

// Counts code points, as the server does. `length` would count an emoji twice.
const size = (text) => Array.from(text).length;

export function startLive() {
  byId("live").addEventListener("input", () => update(PAUSE_MS));
  byId("glossary").addEventListener("change", () => update()); // its last line is now finished
  byId("settings").addEventListener("submit", (event) => event.preventDefault());
  byId("copy").addEventListener("click", copy);
}

/** Translate again after a pause. Any earlier request is dropped, so that its answer is never shown. */
export function update(pause = 0) {
  clearTimeout(timer);
  pending.abort();
  pending = new AbortController();
  const text = byId("source").value;
  byId("source-count").textContent = counted(size(text), "character");
  byId("live").classList.toggle("long", size(text) >= SMALL_TYPE_FROM);
  byId("result").classList.add("waiting");
  timer = setTimeout(run, pause, text, pending.signal);
}

async function run(text, signal) {
  const answer = await ask(text, signal).catch((error) => ({ error: error.message }));
  if (!signal.aborted) show(answer);
}

/** The server's result for the text, with the limit that it had and the neutral translation. */
async function ask(text, signal) {
  const { model, request, neutral, glossary } = settings({ mayBeUnfinished: true });
  const most = limit();
  if (!text.trim()) return {};
  if (size(text) > MAX_CHARACTERS) {
    throw new Error(
      `the page translates up to ${counted(MAX_CHARACTERS, "character")} at a time; split the text`,
    );
  }
  const items = [{ text, glossary, attr_weights: request, max_chars: most }];
  if (request !== neutral || most) items.push({ text, glossary, attr_weights: neutral });
  const results = await translate(model, items, signal);
  return { ...results[0], most, neutral: results.at(-1).text, isNeutral: items.length === 1 };
}

function show({ text = "", neutral = text, isNeutral = true, most, rephrased, problem, error }) {
  const { before, after } = compared(neutral, text);
  const changed = after.filter((node) => node instanceof Element).map((mark) => mark.textContent);
  byId("result").classList.remove("waiting");
  byId("translation").replaceChildren(...after);
  byId("changed-words").textContent = changed.length ? `Changed: ${changed.join(", ")}` : "";
  byId("neutral").replaceChildren(...before);
  byId("comparison").hidden = !text || text === neutral;
  byId("invitation").hidden = !text || !isNeutral;
  byId("note").textContent = rephrased ? REPHRASED : text && text === neutral && !isNeutral ? UNCHANGED : "";
  byId("problem").textContent = problem ? sentence(problem) : "";
  byId("error").textContent = error ? sentence(error) : "";
  showCount(size(text), most);
  byId("copy").hidden = !text || !navigator.clipboard; // it needs HTTPS, or the loopback address
  byId("copy").textContent = "Copy";
}

function showCount(count, most) {
  const shown = most
    ? `${count.toLocaleString("en")} of ${counted(most, "character")}`
    : counted(count, "character");
  byId("count").textContent = count ? shown : "";
  byId("count").classList.toggle("over", Boolean(most) && count > most);
}

async function copy() {
  const written = navigator.clipboard.writeText(byId("translation").textContent);
  byId("copy").textContent = await written.then(
    () => "Copied",
    () => "Not copied",
  );
}
