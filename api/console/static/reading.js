// The form that shows how the files were read, and holds the user's corrections.

import { button, byId, element, keepingFocus, options, table, tick, warning } from "./dom.js";
import { fieldOf, fieldsOf, fill, layoutFold, linesOf, remediesFor, unfoldFor } from "./layout.js";
import { MANY_COLUMNS, assign, forgetFoundRoles, offerColumns, resetRoles, roleFields, showRoles, watchRoles } from "./roles.js";
import { ASSAYS, ROLES, counted, listed, outcomeOf } from "./words.js";

// After a change to one of these, the file has other columns.
const LAYOUT_FIELDS = [
  "orientation", "sheet", "header_row", "sample_ids", "feature_names", "long_values", "sample_columns", "label_pattern",
  "encoding",
];
const MOST_ROWS = 30;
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
  watchRoles((column, isOutcome) => {
    for (const list of [form.elements.ignore, form.elements.keep]) list.value = linesOf(list.value).filter((name) => name !== column).join("\n");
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

/** The same as a revision of `source`. What the form has no field for is not named, and so stays. */
export function revisionOf(source) {
  const control = (name) => form.querySelector(`[name="${name}"]`);
  const json = Object.fromEntries(Object.keys(source.options).filter((name) => name in ROLES || control(name)).map((name) => [name, null]));
  for (const [name, value] of corrections()) {
    const type = control(name)?.type, isList = type === "textarea" || [...MANY_COLUMNS, "block_assays"].includes(name);
    json[name] = isList ? [...(json[name] ?? []), value] : type === "number" ? Number(value) : value;
  }
  return json;
}

/** Shows a stored data set, with the corrections that it was read with. */
export function fillReading(dataset) {
  // A column that was left out or kept has its row among the roles. Samples and numbers stay typed, as do long lists.
  const { options: given, reading } = dataset, { ignore = [], keep = [] } = given;
  const samples = (reading?.ignored_samples ?? []).map((name) => name.toLowerCase());
  const few = (names) => (names.length > MOST_ROWS ? [] : names);
  const rows = { ignore: few(ignore.filter((name) => !samples.includes(name.toLowerCase()))), keep: few(keep.filter(isNaN)) };
  resetRoles({ ...given, ...rows });
  for (const [name, value] of Object.entries(given)) {
    const control = form.elements.namedItem(name), typed = [value].flat().filter((each) => !rows[name]?.includes(each));
    if (control) control.value = typed.join("\n");
    layout.open ||= layout.contains(control) && typed.length > 0;
  }
  byId("typed-classes").hidden = !form.elements.classes.value;
  showReading(dataset, dataset);
}

/** `source` is the data set that a correction would revise: this one, or the first of its cohorts. */
export function showReading(dataset, source) {
  const { preprocessing } = dataset, reading = dataset.reading ?? source.reading, { assay, ignore } = form.elements;
  const nTables = source.files.filter(({ field }) => ["file", "blocks"].includes(field)).length;
  showRoles({ ...dataset, reading }, linesOf(ignore.value));
  const read = Object.entries(dataset.classes).map(([name, size]) => [name, { size, checked: true }]);
  classes = new Map([...classes.values()].every(({ checked }) => checked) ? read : [...classes, ...read]);
  drawClasses();
  drawBlocks(dataset);
  form.hidden = byId("shape").hidden = false;
  byId("corrections").disabled = !source.revisable;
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

function drawBlocks({ blocks, options: given }) {
  const rows = blocks.map(({ name, assay, n_samples, n_features }) => {
    const id = `assay of ${name}`;
    const kinds = Object.fromEntries(Object.entries(ASSAYS).map(([kind, title]) => [`${name}=${kind}`, title]));
    const chosen = byId(id)?.value ?? given.block_assays?.find((each) => each in kinds);
    return element("label", {},
      element("strong", {}, name), `: ${counted(n_features, "feature")} in ${counted(n_samples, "sample")}`,
      element("select", { id, name: "block_assays" }, options({ "": chosen ? "Work it out" : ASSAYS[assay], ...kinds }, chosen)));
  });
  keepingFocus(() => byId("block-assays").replaceChildren(...rows));
}

function previewTable({ samples, labels, features, feature_labels, values }, dataset) {
  const events = dataset.reading?.events ? ` (${dataset.reading.events})` : "";
  const number = (value) => (value === null ? "missing" : String(Number(value.toPrecision(6))));
  const gaps = dataset.n_missing ? `. In all, the data lacks ${counted(dataset.n_missing, "value")}` : "";
  return table(
    `Outcome: ${outcomeOf(dataset)}${events}. These are the first values${gaps}.`,
    ["Sample", "Outcome", ...features.map((name, at) => (feature_labels?.[at] ? `${feature_labels[at]} (${name})` : name))],
    samples.map((sample, row) => [sample, labels[row], ...values[row].map(number)]), "preview corner");
}
