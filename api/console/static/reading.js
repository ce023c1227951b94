// The form that shows how the files were read, and holds the user's corrections.

import { button, byId, element, keepingFocus, options, table, tick, warning } from "./dom.js";
import { fieldOf, fieldsOf, fill, layoutFold, linesOf, remediesFor, unfoldFor } from "./layout.js";
import { assign, forgetFoundRoles, offerColumns, resetRoles, roleFields, showRoles, watchRoles } from "./roles.js";
import { ASSAYS, ROLES, counted, listed, outcomeOf } from "./words.js";

// After a change to one of these, the file has other columns.
const LAYOUT_FIELDS = [
  "orientation", "sheet", "header_row", "sample_ids", "feature_names", "long_values", "sample_columns", "label_pattern",
  "encoding",
];
const form = byId("reading"), layout = layoutFold();

let onChange;
// Each class of the outcome, with its size and whether it is ticked.
let classes;

export function watchReading(listener) {
  onChange = listener;
  byId("corrections").append(layout);
  form.elements.assay.append(...options(ASSAYS));
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target }) => {
    if (LAYOUT_FIELDS.includes(target.name)) forgetFoundRoles();
    if (target.name) onChange();
  };
  watchRoles((isOutcome) => {
    if (isOutcome) {
      classes = new Map();
      form.elements.classes.value = "";
      drawClasses();
    }
    onChange();
  });
  resetReading();
}

export function resetReading() {
  form.reset();
  form.hidden = byId("typed-classes").hidden = true;
  form.elements.assay.parentNode.hidden = layout.open = false;
  form.elements.assay.options[0].text = "Work it out";
  byId("block-assays").replaceChildren();
  classes = new Map();
  resetRoles();
  hideData();
}

function hideData() {
  byId("shape").hidden = true;
  for (const id of ["steps", "preview", "warnings"]) byId(id).replaceChildren();
}

/** The upload's fields. */
export function corrections() {
  const fields = [...fieldsOf(form), ...roleFields()];
  const ticked = [...classes].filter(([, { checked }]) => checked).map(([name]) => name);
  if (ticked.length === classes.size) return fields;
  if (ticked.length < 2) throw new Error("Tick two classes or more.");
  return [...fields.filter(([name]) => name !== "classes"), ...ticked.map((name) => ["classes", name])];
}

/** `nTables` counts its files of measurements. Without them, a data set can be seen but not corrected. */
export function showReading(dataset, nTables) {
  const { reading, preprocessing } = dataset, { assay, ignore } = form.elements;
  showRoles(dataset, linesOf(ignore.value));
  const read = Object.entries(dataset.classes).map(([name, size]) => [name, { size, checked: true }]);
  classes = new Map([...classes.values()].every(({ checked }) => checked) ? read : [...classes, ...read]);
  drawClasses();
  drawBlocks(dataset.blocks);
  form.hidden = byId("shape").hidden = false;
  byId("corrections").disabled = !nTables;
  byId("stored-note").hidden = nTables > 0;
  byId("shape").textContent = `${counted(dataset.n_samples, "sample")}, ${counted(dataset.n_features, "feature")}`;
  // For one table that was split into blocks, a kind of measurement keeps it whole.
  assay.parentNode.hidden = dataset.blocks.length > 0 && nTables !== 1 && !assay.value;
  if (!assay.value) assay.options[0].text = dataset.blocks.length ? "Several kinds" : ASSAYS[dataset.assay] ?? "Work it out";
  byId("steps").textContent = preprocessing.length
    ? `Values will be ${listed(preprocessing)}.`
    : dataset.assay && "Values will be used as they are.";
  for (const { name, n_sets, n_sets_used, n_members, n_matched } of reading?.sets ?? []) {
    byId("steps").append(` Of ${counted(n_sets, "set")} in ${name}, ${n_sets_used.toLocaleString("en")} can be tested:
      ${n_matched.toLocaleString("en")} of their ${counted(n_members, "member")} match a feature.`);
  }
  byId("preview").replaceChildren(reading ? previewTable(reading.preview, dataset) : "");
  byId("warnings").replaceChildren(...dataset.warnings.map(warning));
}

/** Opens the form for files that were refused, and gives the buttons that would settle it. */
export function showRefusal(problem) {
  const field = fieldOf(problem), isRole = field in ROLES;
  hideData();
  form.hidden = byId("corrections").disabled = false;
  byId("stored-note").hidden = true;
  if (problem.type?.endsWith(":ambiguous-outcome") && field === "response") byId("typed-classes").hidden = false;
  drawClasses();
  const columns = offerColumns(field, (isRole && problem.candidates) || []);
  const offered = (problem.choices ?? []).map(({ fields: { label, ...others }, description }) =>
    button(description, () => {
      fill(form, others);
      if (label) assign(label, "label");
    }));
  // A column of numbers may be a candidate that has no counts yet.
  const rest = columns.filter(({ textContent }) => !problem.choices?.some(({ fields }) => fields.label === textContent));
  if (offered.length + rest.length) return [...offered, ...rest];
  if (layout.contains(form.elements.namedItem(field))) return remediesFor(problem, form);
  unfoldFor(problem, form);
  return [];
}

function drawClasses() {
  const ticks = [...classes].map(([name, state]) => {
    const onchange = ({ target }) => {
      state.checked = target.checked;
      onChange();
    };
    return tick(`${name} (${state.size})`, { id: `class ${name}`, checked: state.checked, onchange });
  });
  keepingFocus(() => byId("classes").replaceChildren(...ticks));
  byId("classes").parentNode.hidden = !ticks.length;
}

function drawBlocks(blocks) {
  const rows = blocks.map(({ name, assay, n_samples, n_features }) => {
    const id = `assay of ${name}`, chosen = byId(id)?.value;
    const kinds = Object.fromEntries(Object.entries(ASSAYS).map(([kind, title]) => [`${name}=${kind}`, title]));
    return element("label", {},
      element("strong", {}, name), `: ${counted(n_features, "feature")} in ${counted(n_samples, "sample")}`,
      element("select", { id, name: "block_assays" }, options({ "": chosen ? "Work it out" : ASSAYS[assay], ...kinds }, chosen)));
  });
  keepingFocus(() => byId("block-assays").replaceChildren(...rows));
}

function previewTable({ samples, labels, features, feature_labels, values }, dataset) {
  const events = dataset.reading.events ? ` (${dataset.reading.events})` : "";
  const number = (value) => (value === null ? "missing" : String(Number(value.toPrecision(6))));
  const gaps = dataset.n_missing ? `. In all, the data lacks ${counted(dataset.n_missing, "value")}` : "";
  return table(
    `Outcome: ${outcomeOf(dataset)}${events}. These are the first values${gaps}.`,
    ["Sample", "Outcome", ...features.map((name, at) => (feature_labels?.[at] ? `${feature_labels[at]} (${name})` : name))],
    samples.map((sample, row) => [sample, labels[row], ...values[row].map(number)]), "preview corner");
}
