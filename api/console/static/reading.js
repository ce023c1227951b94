// The form that shows how a file was read, and holds the user's corrections.

import { button, byId, element, options, table, tick, warning } from "./dom.js";
import { ASSAYS, ORIENTATIONS, OUTCOME_ROLES, ROLES, counted, outcomeOf } from "./words.js";

const MANY_COLUMNS = ["covariates", "ignore", "keep"];
const SURVIVAL = ["time", "event"];
// After a change to one of these, the file has other columns.
const LAYOUT_FIELDS = [
  "orientation", "sheet", "header_row", "sample_ids", "feature_names", "long_values", "sample_columns", "label_pattern",
  "encoding",
];
const MOST_UNUSED_SHOWN = 5;
const form = byId("reading");
const typed = (name) => form.elements[name].value.split("\n").map((line) => line.trim()).filter(Boolean);

let onChange;
// Each column's role as it is shown, and the columns whose role the user chose.
let roles, chosen;
// Each class of the outcome, with its size and whether it is ticked.
let classes;

export function watchReading(listener) {
  onChange = listener;
  form.elements.assay.append(...options(ASSAYS));
  form.elements.orientation.append(...options(ORIENTATIONS));
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target }) => {
    if (LAYOUT_FIELDS.includes(target.name)) forgetColumns();
    if (target.name) onChange();
  };
  byId("another-column").onchange = ({ target }) => {
    const column = target.value.trim();
    if (column && !roles.has(column)) roles.set(column, "keep");
    target.value = "";
    drawRoles();
    document.getElementById(`role of ${column}`)?.focus();
  };
  resetReading();
}

export function resetReading() {
  form.reset();
  form.hidden = byId("typed-classes").hidden = true;
  byId("layout").open = false;
  forgetColumns();
  hideData();
}

function forgetColumns() {
  [roles, chosen, classes] = [new Map(), new Set(), new Map()];
}

function hideData() {
  byId("shape").hidden = true;
  for (const id of ["steps", "preview", "warnings"]) byId(id).replaceChildren();
}

/** The upload's fields. A role that the service found is left to it, unless it is the outcome's. */
export function corrections() {
  const fields = [...new FormData(form).keys()].flatMap((name) => typed(name).map((value) => [name, value]));
  for (const [column, role] of roles) {
    if (column && (chosen.has(column) || (chosen.size && role in OUTCOME_ROLES))) fields.push([role, column]);
  }
  const ticked = [...classes].filter(([, { checked }]) => checked).map(([name]) => name);
  if (ticked.length === classes.size) return fields;
  if (ticked.length < 2) throw new Error("Tick two classes or more.");
  return [...fields.filter(([name]) => name !== "classes"), ...ticked.map((name) => ["classes", name])];
}

function assign(column, role) {
  const isRival = (other) =>
    other === role
      ? !MANY_COLUMNS.includes(role)
      : [role, other].every((each) => each in OUTCOME_ROLES) && ![role, other].every((each) => SURVIVAL.includes(each));
  if (role in OUTCOME_ROLES || roles.get(column) in OUTCOME_ROLES) {
    classes = new Map();
    form.elements.classes.value = "";
  }
  for (const [other, itsRole] of roles) {
    if (!isRival(itsRole)) continue;
    roles.set(other, "ignore");
    // A former outcome stays out by name, since one of numbers would become a feature.
    if (itsRole in OUTCOME_ROLES) chosen.add(other);
    else chosen.delete(other);
  }
  roles.set(column, role);
  chosen.add(column);
  drawRoles();
  drawClasses();
  onChange();
}

/** Without its file, a stored data set can be seen but not corrected. */
export function showReading(dataset, canCorrect) {
  const { reading, preprocessing } = dataset;
  const used = [
    ...Object.keys(ROLES).flatMap((role) => [reading?.[role] ?? []].flat().map(({ name }) => [name, role])),
    ...[reading?.label_candidates, reading?.metadata, reading?.ignored].flatMap((names) => names ?? [])
      .filter((name) => !typed("ignore").includes(name)).map((name) => [name, "ignore"]),
  ];
  // Rows keep their places. A column that the reply does not mention is a feature.
  const found = new Map(used.toReversed());
  roles = new Map([...roles.keys(), ...used.map(([name]) => name)].map((name) => [name, found.get(name) ?? "keep"]));
  if ([...classes.values()].every(({ checked }) => checked)) {
    classes = new Map(Object.entries(dataset.classes).map(([name, size]) => [name, { size, checked: true }]));
  }
  drawRoles();
  drawClasses();
  form.hidden = byId("shape").hidden = false;
  byId("corrections").disabled = !canCorrect;
  byId("stored-note").hidden = canCorrect;
  byId("shape").textContent = `${counted(dataset.n_samples, "sample")}, ${counted(dataset.n_features, "feature")}`;
  if (!form.elements.assay.value) form.elements.assay.options[0].text = ASSAYS[dataset.assay] ?? "Work it out";
  byId("steps").textContent = preprocessing.length
    ? `Values will be ${new Intl.ListFormat("en-GB").format(preprocessing)}.`
    : dataset.assay && "Values will be used as they are.";
  byId("preview").replaceChildren(reading ? previewTable(reading.preview, dataset) : "");
  byId("warnings").replaceChildren(...dataset.warnings.map(warning));
}

/** Opens the form for a file that was refused, and gives the buttons that would settle it. */
export function showRefusal({ pointer, candidates, type }) {
  const field = pointer?.split("/")[1];
  hideData();
  form.hidden = byId("corrections").disabled = false;
  byId("stored-note").hidden = true;
  if (type?.endsWith(":ambiguous-outcome") && field === "response") byId("typed-classes").hidden = false;
  let remedies = [];
  if (field in ROLES) {
    for (const column of candidates ?? []) if (!roles.has(column)) roles.set(column, "ignore");
    remedies = (candidates ?? []).map((column) => button(column, () => assign(column, field)));
  } else if (byId("layout").contains(form.elements.namedItem(field ?? ""))) {
    byId("layout").open ||= !candidates;
    remedies = (candidates ?? []).map((value) => button(ORIENTATIONS[value] ?? value, () => {
      const input = form.elements[field];
      input.value = input.type === "textarea" ? [...typed(field), value].join("\n") : value;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    }));
  }
  drawRoles();
  drawClasses();
  return remedies;
}

function drawRoles() {
  const rows = { roles: [], "more-roles": [] };
  let unused = 0;
  for (const [column, role] of roles) {
    const onchange = ({ target }) => assign(column, target.value);
    const isTucked = role === "ignore" && !chosen.has(column) && ++unused > MOST_UNUSED_SHOWN;
    const id = `role of ${column}`;
    rows[isTucked ? "more-roles" : "roles"].push(
      element("div", { className: "role" },
        element("label", { htmlFor: id }, column || "The labels"),
        element("select", { id, onchange, disabled: !column }, options(ROLES, role))));
  }
  keepingFocus(() => Object.entries(rows).forEach(([id, own]) => byId(id).replaceChildren(...own)));
  byId("more-roles").parentNode.hidden = !rows["more-roles"].length;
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

function keepingFocus(redraw) {
  const { id } = document.activeElement;
  redraw();
  if (document.activeElement === document.body) byId(id)?.focus();
}

function previewTable({ samples, labels, features, feature_labels, values }, dataset) {
  const number = (value) => (value === null ? "missing" : String(Number(value.toPrecision(6))));
  const gaps = dataset.n_missing ? `. In all, the data lacks ${counted(dataset.n_missing, "value")}` : "";
  return table(
    `Outcome: ${outcomeOf(dataset)}. These are the first values${gaps}.`,
    ["Sample", "Outcome", ...features.map((name, at) => (feature_labels?.[at] ? `${feature_labels[at]} (${name})` : name))],
    samples.map((sample, row) => [sample, labels[row], ...values[row].map(number)]));
}
