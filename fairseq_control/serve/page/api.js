// Calling the server. Addresses are relative, so that the page also works below a proxy's prefix.

export class KeyNeeded extends Error {}

let key = ""; // kept in memory only

export function useKey(given) {
  key = given;
}

export const listModels = () => call("api/models");

/** A result for each item, which is an object of JSON lines. */
export function translate(model, items, signal) {
  const options = { method: "POST", body: JSON.stringify(items), signal };
  return call(address("translate", model), options, { "Content-Type": "application/json" });
}

export async function translateFile({ model, request, glossary }, file, signal) {
  // Read it here, because `fetch` would give the same error as for a server that is down.
  const content = await file.arrayBuffer().catch((cause) => {
    throw new Error(`${file.name} has changed, or is a folder; choose the file again`, { cause });
  });
  const body = new FormData();
  body.append("file", new Blob([content]), file.name);
  body.append("attr_weights", request);
  if (glossary) body.append("glossary", JSON.stringify(glossary));
  return call(address("documents", model), { method: "POST", body, signal });
}

const address = (endpoint, model) => `api/${endpoint}?model=${encodeURIComponent(model.name)}`;

/** The server's answer. Any failure is thrown as an error whose message a person can read. */
async function call(path, options = {}, headers = {}) {
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(path, { ...options, headers }).catch((cause) => {
    throw new Error("the server does not answer; see whether it is still running", { cause });
  });
  if (response.status === 401) throw new KeyNeeded("the server does not accept this key");
  const answer = await response.json().catch(() => null); // a proxy's own error page is not JSON
  if (response.ok && answer) return answer;
  throw new Error(answer?.message ?? `the server gave no usable answer (status ${response.status})`);
}
