// Step 1: send the file, show how it was read, and take corrections.

import { ask, send } from "./api.js";
import { button, byId, counted, element, showProblem, withCode } from "./dom.js";

const ORIENTATIONS = { samples_in_rows: "a row a sample", features_in_rows: "a row a feature" };
const options = byId("options");
let onRead, stored, latest;

/** `listener` gets each data set that is read, and null while there is none. */
export function watchFiles(listener) {
  onRead = listener;
  // Each input covers its whole box, so the browser itself takes the drop.
  byId("file").onchange = () => {
    options.reset();
    read();
  };
  byId("annotations").onchange = read;
  byId("remove-sheet").onclick = () => {
    byId("annotations").value = "";
    byId("annotations").focus();
    read();
  };
  // A file that misses the boxes must not replace the page.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => event.target.type === "file" || event.preventDefault());
  }
  options.onsubmit = (event) => {
    event.preventDefault();
    read();
  };
}

async function read() {
  const body = uploadForm();
  for (const input of [byId("file"), byId("annotations")]) {
    input.nextElementSibling.textContent = input.files[0]?.name ?? "";
  }
  byId("sheet-actions").hidden = !body.has("annotations");
  discard(stored);
  stored = null;
  latest = body;
  onRead(null);
  byId("reading").replaceChildren();
  showProblem("upload-problem", null);
  byId("upload-status").textContent = body.has("file") ? `Reading ${body.get("file").name}…` : "";
  if (!body.has("file")) return;

  const reply = await ask("datasets", { method: "POST", body }).catch((problem) => problem);
  const failed = reply instanceof Error;
  if (body !== latest) return discard(failed ? null : reply);
  byId("upload-status").textContent = "";
  byId("corrections").hidden = false;
  if (failed) return showRefusal(reply);
  stored = reply;
  byId("corrections").open = false;
  showReading(reply);
  onRead(reply);
}

/** Erase a reading that was corrected. The service keeps one that a study uses. */
function discard(dataset) {
  if (dataset && !dataset.studied) send(`datasets/${dataset.id}`, { method: "DELETE" }).catch(() => {});
}

function uploadForm() {
  const body = new FormData();
  for (const id of ["file", "annotations"]) {
    for (const file of byId(id).files) body.append(id, file);
  }
  for (const [field, text] of new FormData(options)) {
    for (const line of text.split(/\r?\n/)) if (line.trim()) body.append(field, line.trim());
  }
  return body;
}

function showRefusal(problem) {
  const field = options.elements.namedItem(problem.pointer?.split("/")[1] ?? "");
  const candidates = (field && problem.candidates) || [];
  const settle = (value) => {
    field.value = field.type === "textarea" ? `${field.value}\n${value}`.trim() : value;
    read();
  };
  const choices = candidates.map((value) => button(ORIENTATIONS[value] ?? value, () => settle(value)));
  showProblem("upload-problem", problem, element("div", { className: "actions" }, choices));
  if (choices.length) choices[0].focus();
  else if (field) byId("corrections").open = true;
}

function showReading({ n_samples, n_features, n_missing, classes, warnings, reading }) {
  const place = ({ source, name }) =>
    `${name ? `“${name}”` : "the labels"} in the ${source === "file" ? "data file" : "sample sheet"}`;
  const facts = {
    Classes: Object.entries(classes).map(([name, count]) => `${name} (${count})`).join(", "),
    "Classes from": place(reading.label),
    "Subjects from": reading.subject && place(reading.subject),
    "Batches from": reading.batch && place(reading.batch),
    Layout: [reading.format.toUpperCase(), reading.sheet, ORIENTATIONS[reading.orientation]].filter(Boolean).join(", "),
    "Missing values": n_missing ? n_missing.toLocaleString("en") : "None",
    "Not used as features": [...reading.metadata, ...reading.ignored].join(", "),
  };
  const entries = Object.entries(facts).filter(([, text]) => text);
  const title = element("h3", { tabIndex: -1 }, `${counted(n_samples, "sample")}, ${counted(n_features, "feature")}`);
  byId("reading").replaceChildren(
    title,
    element("dl", {}, entries.flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)])),
    previewTable(reading.preview),
    ...warnings.map((warning) => element("p", { className: "warning" }, withCode(warning.message))),
  );
  const columns = new Set([reading.label.name, ...reading.label_candidates, ...reading.metadata]);
  byId("columns").replaceChildren(...[...columns].map((value) => element("option", { value })));
  title.focus();
}

function previewTable({ samples, labels, features, values }) {
  const head = (text, scope, className = "") => element("th", { scope, className }, text);
  const number = (value) => (value === null ? "missing" : String(Number(value.toPrecision(6))));
  const rows = samples.map((sample, row) =>
    element("tr", {}, head(sample, "row"), element("td", {}, labels[row]),
      values[row].map((value) => element("td", { className: "number" }, number(value)))));
  return element("table", { className: "preview" },
    element("caption", {}, "The first samples and features, as read"),
    element("thead", {}, element("tr", {}, head("Sample", "col"), head("Class", "col"),
      features.map((feature) => head(feature, "col", "number")))),
    element("tbody", {}, rows));
}
