// What each column about the samples is used as. A choice stays until the user takes it back.

import { button, byId, element, keepingFocus, options } from "./dom.js";
import { OUTCOME_ROLES, ROLES } from "./words.js";

export const MANY_COLUMNS = ["batch", "covariates", "clinical", "ignore", "keep"];
const SURVIVAL = ["time", "event"];
const MOST_UNUSED_SHOWN = 5;

let onChange;
// Each column's role as it is shown, empty for none, and the columns that the user typed or gave a role.
let roles = new Map(), chosen = new Set();
// The columns that can never be features: those of a sample sheet, and classes that are words.
let neverFeatures = new Set();

/** `listener` is told the column, and whether the change bears on the outcome. */
export function watchRoles(listener) {
  onChange = listener;
  byId("another-column").onchange = ({ target }) => {
    const column = target.value.trim();
    if (column && !roles.has(column)) {
      roles.set(column, "");
      chosen.add(column);
    }
    target.value = "";
    draw();
    byId(`role of ${column}`)?.focus();
  };
}

/** `given` are the upload's options that name columns, if any. */
export function resetRoles(given = {}) {
  const named = Object.keys(ROLES).flatMap((role) => [given[role] ?? []].flat().map((column) => [column, role]));
  roles = new Map(named);
  chosen = new Set(roles.keys());
}

/** After a change of layout, the file may have other columns. */
export function forgetFoundRoles() {
  roles = new Map([...roles].filter(([column]) => isSent(column)));
}

/** A role that the service found is left to it, unless it is the outcome's, which other roles could move. */
const isSent = (column) => chosen.has(column) || (chosen.size > 0 && roles.get(column) in OUTCOME_ROLES);

export const roleFields = () =>
  [...roles].filter(([column, role]) => column && role && isSent(column)).map(([column, role]) => [role, column]);

export function assign(column, role) {
  const isRival = (other) =>
    other === role
      ? !MANY_COLUMNS.includes(role)
      : [role, other].every((each) => each in OUTCOME_ROLES) && ![role, other].every((each) => SURVIVAL.includes(each));
  const isOutcome = role in OUTCOME_ROLES || roles.get(column) in OUTCOME_ROLES;
  for (const [other, itsRole] of roles) {
    if (!isRival(itsRole)) continue;
    // A former outcome of numbers stays out by name, or it would become a feature.
    const isLeftOut = itsRole in OUTCOME_ROLES && !neverFeatures.has(other);
    roles.set(other, isLeftOut ? "ignore" : "");
    if (isLeftOut) chosen.add(other);
    else chosen.delete(other);
  }
  roles.set(column, role);
  chosen.add(column);
  draw();
  onChange(column, isOutcome);
}

function takeBack(column) {
  const isOutcome = roles.get(column) in OUTCOME_ROLES;
  roles.delete(column);
  chosen.delete(column);
  draw();
  byId("another-column").focus();
  onChange(column, isOutcome);
}

/** `leftOut` are the names that were typed to be left out, which need no row here. */
export function showRoles({ roles: used, reading, classes }, leftOut) {
  const isSafe = (role) => reading?.[role]?.source === "annotations" || (role === "label" && Object.keys(classes).some(isNaN));
  neverFeatures = new Set(Object.keys(used).filter((name) => used[name] in OUTCOME_ROLES && isSafe(used[name])));
  const found = new Map(Object.entries(used).map(([name, role]) => [name, role === "covariate" ? "covariates" : role]));
  for (const [role, names] of [["", reading?.label_candidates], ["", reading?.metadata], ["ignore", reading?.ignored]]) {
    for (const name of names ?? []) if (!found.has(name) && !leftOut.includes(name)) found.set(name, role);
  }
  // The service takes a name in any letter case.
  const spellings = new Map([...found.keys()].map((name) => [name.toLowerCase(), name]));
  const spelled = (name) => (found.has(name) ? name : spellings.get(name.toLowerCase()) ?? name);
  const own = new Map([...roles].filter(([name]) => chosen.has(name)).map(([name, role]) => [spelled(name), role]));
  // Rows keep their places.
  const names = [...roles.keys(), ...found.keys()].map(spelled).filter((name) => found.has(name) || own.has(name));
  roles = new Map(names.map((name) => [name, found.get(name) ?? own.get(name)]));
  chosen = new Set(own.keys());
  draw();
}

/** A button for each column that could take the role. */
export function offerColumns(role, candidates) {
  for (const column of candidates) if (!roles.has(column)) roles.set(column, "");
  draw();
  return candidates.map((column) => button(column, () => assign(column, role)));
}

function draw() {
  const rows = { roles: [], "more-roles": [] };
  let unused = 0;
  for (const [column, role] of roles) {
    const onchange = ({ target }) => assign(column, target.value);
    const isTucked = ["", "ignore"].includes(role) && !chosen.has(column) && ++unused > MOST_UNUSED_SHOWN;
    const id = `role of ${column}`, undo = button("Undo", () => takeBack(column), "link");
    undo.ariaLabel = `Undo ${column}`;
    rows[isTucked ? "more-roles" : "roles"].push(
      element("div", { className: "role" },
        element("label", { htmlFor: id }, column || "The labels"),
        element("select", { id, onchange, disabled: !column }, options(role ? ROLES : { "": "No role", ...ROLES }, role)),
        chosen.has(column) && undo));
  }
  keepingFocus(() => Object.entries(rows).forEach(([id, own]) => byId(id).replaceChildren(...own)));
  byId("more-roles").parentNode.hidden = !rows["more-roles"].length;
}
