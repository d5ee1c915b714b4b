// Finding and marking the words in which two translations differ.

import { element } from "./dom.js";

// Unlike a pattern, this also finds the words of languages that have no spaces.
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const MAX_PAIRS = 25e6; // of words to compare. Longer texts go unmarked, or the page would freeze.
const isSpace = (token) => !token.text.trim();

/** Both texts as nodes. Words that only `before` has are in <del>, and those only in `after` in <mark>. */
export function compared(before, after) {
  const [old, now] = [before, after].map((text) =>
    Array.from(segmenter.segment(text), ({ segment }) => ({ text: segment, isShared: false })),
  );
  const [oldWords, newWords] = [old, now].map((tokens) => tokens.filter((token) => !isSpace(token)));
  if (before === after || oldWords.length * newWords.length > MAX_PAIRS) {
    return { before: [before], after: [after] };
  }
  findShared(oldWords, newWords);
  return { before: marked(old, "del"), after: marked(now, "mark") };
}

/** Set `isShared` on the tokens of the two lists' longest common subsequence. */
function findShared(old, now) {
  const longest = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const isSame = old[i].text === now[j].text;
      longest[i][j] = isSame ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < old.length && j < now.length;) {
    if (old[i].text === now[j].text) old[i++].isShared = now[j++].isShared = true;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
}

/** The tokens as nodes. Neighbouring changed words share one element. */
function marked(tokens, tag) {
  const isChanged = (token) => Boolean(token) && !token.isShared && !isSpace(token);
  const runs = [];
  tokens.forEach((token, i) => {
    const changed = isSpace(token) ? isChanged(tokens[i - 1]) && isChanged(tokens[i + 1]) : isChanged(token);
    if (runs.at(-1)?.changed === changed) runs.at(-1).text += token.text;
    else runs.push({ text: token.text, changed });
  });
  return runs.map(({ text, changed }) => (changed ? element(tag, {}, text) : text));
}
