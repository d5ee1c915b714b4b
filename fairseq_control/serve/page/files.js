// Translating a dropped or chosen file, showing its review, and offering both for download.

import { translateFile } from "./api.js";
import { compared } from "./changes.js";
import { byId, counted, element, sentence } from "./dom.js";
import { settings } from "./settings.js";

const MAX_ROWS = 200; // shown on the page; the download has all

let lastFile;
let pending = new AbortController();

const isWorking = () => byId("files").classList.contains("working");

export function startFiles() {
  byId("choose").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    take([...target.files]);
    target.value = ""; // or choosing the same file again would be no change
  });
  byId("again").addEventListener("click", () => (isWorking() ? stop() : send(lastFile)));

  // The whole window takes a drop. Otherwise a near miss would make the browser leave for the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    window.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("files").classList.toggle("dragging", type === "dragover");
      if (type === "drop" && !byId("workspace").hidden) take([...event.dataTransfer.files]);
    });
  }
}

function take(files) {
  byId("files").scrollIntoView({ block: "nearest" });
  if (files.length > 1) byId("file-error").textContent = "Drop one file at a time.";
  if (files.length === 1) send(files[0]);
}

async function send(file) {
  pending.abort();
  pending = new AbortController();
  lastFile = file;
  const { signal } = pending;
  show({ status: `Translating ${file.name}…`, working: true });
  try {
    const asked = settings();
    const result = await translateFile(asked, file, signal);
    if (signal.aborted) return;
    const request = asked.request ? `, with ${asked.request.replaceAll(",", ", ")}` : "";
    show({ status: `${file.name}${request}: ${result.summary}.`, error: result.failure, result });
    showReview(result.review, asked.model);
  } catch (error) {
    const cause = error.message.replace(", or give its --encoding", ""); // the page has no such setting
    if (!signal.aborted) show({ error: `not translated: ${cause}` });
  }
}

function stop() {
  pending.abort();
  show({ status: `Stopped translating ${lastFile.name}.` });
}

function show({ status = "", error, working = false, result }) {
  byId("files").classList.toggle("working", working);
  byId("file-status").textContent = status;
  byId("file-error").textContent = error ? sentence(error) : "";
  byId("file-actions").hidden = false;
  byId("again").textContent = working ? "Stop" : "Translate again";
  byId("review").hidden = true;
  byId("download").textContent = `Download ${result?.name ?? ""}`;
  offer(byId("download"), result?.name, result?.text);
  offer(byId("download-review"), result && `${result.name}.review.csv`, result?.review_csv);
}

/** Let a link download this text, or hide the link if there is no name. */
function offer(link, name, text) {
  URL.revokeObjectURL(link.href);
  link.hidden = !name;
  if (!name) return;
  link.download = name;
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
}

function showReview(entries, model) {
  const table = byId("review");
  const cut = entries.length > MAX_ROWS ? `. These are the first ${MAX_ROWS}; the download has all.` : "";
  table.caption.textContent = `Review: ${counted(entries.length, "row")} to check${cut}`;
  table.tBodies[0].replaceChildren(...entries.slice(0, MAX_ROWS).map((entry) => row(entry, model)));
  table.hidden = !entries.length;
}

function row({ number, time, source, before, after, reason }, model) {
  const changes = compared(before || after, after);
  const translated = (nodes) => element("span", { lang: model.target_lang, dir: "auto" }, ...nodes);
  const free = element("p", { className: "hint" }, element("span", { className: "tag" }, "Before"), " ");
  free.append(translated(changes.before));
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, number, element("p", { className: "hint" }, time.split(" ")[0])),
    element("td", { lang: model.source_lang, dir: "auto" }, source),
    element("td", {}, translated(changes.after), before && free),
    element("td", { className: reason === "rephrased" ? "" : "problem" }, sentence(reason)),
  );
}
