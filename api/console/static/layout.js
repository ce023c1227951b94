// The fields that say where a file has its values, for a study and for new samples alike.

import { button, element, options } from "./dom.js";
import { DATE_ORDERS, ORIENTATIONS, fieldsIn, titleOf } from "./words.js";

const lines = (placeholder = "One a line") => element("textarea", { rows: 2, placeholder });
const text = (placeholder = "") => element("input", { placeholder });
const number = () => element("input", { type: "number", min: 1 });
const choice = (titles) => element("select", {}, options({ "": "Work it out", ...titles }));
const CONTROLS = {
  ignore: lines,
  keep: lines,
  missing: () => lines("One a line, such as -999"),
  orientation: () => choice(ORIENTATIONS),
  header_row: number,
  sample_ids: text,
  feature_names: text,
  long_values: text,
  sample_columns: () => text("Such as ^iBAQ (.+)"),
  label_pattern: () => text("Such as ^([A-Za-z]+)"),
  event_value: () => lines("One a line, such as 2"),
  other_time: () => text("Such as days_to_last_follow_up"),
  layer: text,
  sheet: text,
  decimal: () => choice({ point: "Point: 1.5", comma: "Comma: 1,5" }),
  date_order: () => choice(DATE_ORDERS),
  visit_order: () => lines("One a line, from the first"),
  cohort_assays: () => lines("One a line, such as Pune=ct"),
  encoding: () => text("Such as cp1250"),
  n_features: number,
};
// As roles, a column is "Left out" or "A feature".
const OWN_TITLES = { ignore: "Samples or features to leave out", keep: "Features or numbers to keep as they are" };

export const labelled = (name, control = text()) =>
  element("label", {}, OWN_TITLES[name] ?? titleOf(name), Object.assign(control, { name }));

export const layoutFold = (without = []) =>
  element("details", {},
    element("summary", {}, "Leave out samples, or change how the file is laid out"),
    element("p", { className: "quiet" }, "With several files of measurements, the layout is that of the first."),
    element("div", { className: "fields" },
      Object.entries(CONTROLS).filter(([name]) => !without.includes(name)).map(([name, control]) => labelled(name, control()))));

export const linesOf = (value) => value.split("\n").map((line) => line.trim()).filter(Boolean);

/** What is filled in, as a request's fields. A control that is hidden does not count. */
export const fieldsOf = (form) =>
  [...form.elements]
    .filter((control) => control.name && !control.closest("label[hidden], div[hidden]") && (control.type !== "checkbox" || control.checked))
    .flatMap(({ name, value }) => linesOf(value).map((line) => [name, line]));

export const fieldOf = ({ pointer }) => pointer?.split("/")[1] ?? "";

/** Opens the folds that hold the fields which a refusal is about or names. */
export function unfoldFor(problem, form) {
  for (const name of [fieldOf(problem), ...fieldsIn(problem.message)]) {
    form.querySelector(`details:has([name="${CSS.escape(name)}"])`)?.setAttribute("open", "");
  }
}

/** A button for each value that the service suggests for one of the form's fields. */
export function remediesFor(problem, form) {
  const control = form.elements.namedItem(fieldOf(problem));
  const choices = problem.choices?.filter(({ fields }) => Object.keys(fields).every((name) => form.elements.namedItem(name)));
  if (choices?.length) {
    return choices.map(({ fields, description }) => button(description, () => fill(form, fields)));
  }
  if (!control?.type || !problem.candidates) {
    unfoldFor(problem, form);
    return [];
  }
  return problem.candidates.map((value) =>
    button(ORIENTATIONS[value] ?? DATE_ORDERS[value] ?? value, () => fill(form, { [control.name]: value })));
}

/** Puts values in the form's fields, as if they had been typed. */
export function fill(form, fields) {
  for (const [name, value] of Object.entries(fields)) {
    const control = form.elements.namedItem(name);
    control.value = control.type === "textarea" ? [...new Set([...linesOf(control.value), value])].join("\n") : value;
    control.dispatchEvent(new Event("change", { bubbles: true }));
  }
}
