// What the person asks for: the model, its dials, the limit and the glossary.

import { dialsOf } from "./dials.js";
import { byId, counted } from "./dom.js";

const UNFINISHED = /(?<=^|\n)[^=\t\n]*[=\t]? *$/; // a last line without a translation

let model;
let dials;
let neutral; // the request of the dials as they start

const request = () => dials.flatMap((dial) => dial.request() || []).join(",");

export function useModel(chosen) {
  model = chosen;
  dials = dialsOf(model);
  neutral = request();
  byId("dials").replaceChildren(...dials.map((dial) => dial.node));
}

/**
 * The model, its requests as `--attr-weights` takes them, and any glossary. Throws if that is malformed.
 * With `mayBeUnfinished`, a last line of the glossary that is still being typed is no error.
 */
export function settings({ mayBeUnfinished = false } = {}) {
  const isTyping = mayBeUnfinished && document.activeElement === byId("glossary");
  const glossary = checked(byId("glossary"), (text) =>
    readGlossary(isTyping ? text.replace(UNFINISHED, "") : text),
  );
  return { model, neutral, request: request(), glossary };
}

/** The most characters, if there is a limit. Throws if the field holds something else. */
export const limit = () => checked(byId("limit"), readLimit);

/** Read a field, and note on it whether it is valid. */
function checked(field, read) {
  field.ariaInvalid = "true";
  const value = read(field.value);
  field.ariaInvalid = "false";
  return value;
}

function readLimit(text) {
  if (!text.trim()) return undefined;
  if (/^0*[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new Error("the character limit must be a whole number, such as 42");
}

function readGlossary(text) {
  const terms = new Map();
  const lines = text.split("\n").map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    if (!line) continue;
    const [term, translation, more] = line.split(line.includes("\t") ? "\t" : "=").map((x) => x.trim());
    const place = `line ${index + 1} of the glossary`;
    if (!term || !translation || more) {
      throw new Error(`${place} needs a term and its translation, as in account = Konto`);
    }
    if (terms.has(term) && terms.get(term) !== translation) {
      throw new Error(`${place} gives "${term}" a second translation; keep one`);
    }
    terms.set(term, translation);
  }
  byId("term-count").textContent = terms.size ? counted(terms.size, "term") : "";
  return terms.size ? Object.fromEntries(terms) : undefined;
}
