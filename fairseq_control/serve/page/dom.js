// Building the page. Strings only ever become text nodes, so that a user's markup stays text.

export const byId = (id) => document.getElementById(id);

/** A new element with these properties and children. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** One of the server's messages, which are clauses in lower case, as a sentence. */
export const sentence = (text) => capitalised(text) + (/[.?]$/.test(text) ? "" : ".");

/** For example "1 term" or "1,200 terms". */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
