// Starting the page: asking for the key if the server has one, and choosing a model.

import { KeyNeeded, listModels, useKey } from "./api.js";
import { byId, element, sentence } from "./dom.js";
import { startFiles } from "./files.js";
import { startLive, update } from "./live.js";
import { useModel } from "./settings.js";

const PAGE_LANGUAGE = document.documentElement.lang;

let models;

async function connect(key = "") {
  useKey(key);
  byId("start-error").textContent = "";
  try {
    models = await listModels();
  } catch (error) {
    if (error instanceof KeyNeeded) {
      byId("key-form").hidden = false;
      byId("key").select();
      byId("key").focus();
      if (!key) return;
    }
    byId("start-error").textContent = sentence(error.message);
    return;
  }
  byId("model").replaceChildren(...models.map((model) => element("option", {}, model.name)));
  byId("key-form").hidden = true;
  byId("model-choice").hidden = byId("workspace").hidden = false;
  choose(models[0]);
  if (key) byId("source").focus(); // the field that had the focus is gone
}

function choose(model) {
  byId("source-language").textContent = languageName(model.source_lang);
  byId("target-language").textContent = languageName(model.target_lang);
  byId("translation").lang = byId("neutral").lang = model.target_lang;
  const source = byId("source");
  source.lang = model.source_lang;
  // The example is in the page's language, and would be nonsense to a model for another.
  if (source.value === source.defaultValue && source.lang.split(/[-_]/)[0] !== PAGE_LANGUAGE)
    source.value = "";
  useModel(model);
  update();
}

function languageName(code) {
  try {
    return new Intl.DisplayNames(PAGE_LANGUAGE, { type: "language" }).of(code.replaceAll("_", "-"));
  } catch {
    return code; // a model may call its languages anything
  }
}

byId("model").addEventListener("change", (event) => choose(models[event.target.selectedIndex]));
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  connect(byId("key").value.trim());
});
startLive();
startFiles();
connect();
