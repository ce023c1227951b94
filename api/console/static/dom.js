import { plain } from "./words.js";

export const byId = (id) => document.getElementById(id);

/** Build an element. Strings become text nodes, so a name is never read as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const button = (text, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, text);

export const tick = (label, properties) =>
  element("label", { className: "tick" }, element("input", { type: "checkbox", ...properties }), " ", label);

/** `titles` are by value: an object, or pairs where a value may be a number or a user's name. */
const pairsOf = (titles) => (Array.isArray(titles) ? titles : Object.entries(titles));

export const options = (titles, chosen) =>
  pairsOf(titles).map(([value, title]) => element("option", { value, selected: value === chosen }, title));

export function keepingFocus(change) {
  const { id } = document.activeElement;
  change();
  if (document.activeElement === document.body) byId(id)?.focus();
}

const drawn = new WeakMap();

/** Only if `key` has changed, since a control that is replaced under the pointer loses its click. */
export function redraw(place, key, children) {
  if (drawn.get(place) === JSON.stringify(key)) return;
  drawn.set(place, JSON.stringify(key));
  keepingFocus(() => place.replaceChildren(...children()));
}

/** Sets a list's value before its options are known. */
export function choose(select, value, title = value) {
  redraw(select, null, () => []);
  select.replaceChildren(...options([[value ?? "", title ?? ""]]));
}

/** Gives a list its options. What was chosen stays chosen, even if it is no longer among them. */
export function offer(select, titles) {
  const { value } = select, all = new Map(pairsOf(titles));
  if (!all.has(value)) all.set(value, select.selectedOptions[0].text);
  redraw(select, [...all], () => options([...all]));
  select.value = value;
}

/** A tick box for each entry of the map `titles`. Their fieldset is hidden if there are none. */
export function drawTicks(place, name, titles, isTicked) {
  redraw(place, [...titles], () => [...titles].map(([value, title]) => tick(title, { id: `${name} ${value}`, name, value })));
  for (const box of place.querySelectorAll("input")) box.checked = isTicked(box.value);
  place.closest("fieldset").hidden = !titles.size;
}

export const ticksIn = (place) => [...place.querySelectorAll(":checked")].map(({ value }) => value);

export const warning = ({ message }) => element("p", { className: "warning" }, plain(message));

export const table = (caption, titles, rows, className = "preview") =>
  element("table", { className },
    element("caption", {}, caption),
    element("thead", {}, element("tr", {}, titles.map((title) => element("th", { scope: "col" }, title)))),
    element("tbody", {}, rows.map(([name, ...cells]) =>
      element("tr", {}, element("th", { scope: "row" }, name), cells.map((cell) => element("td", {}, cell))))));

export function showProblem(place, problem, ...remedies) {
  place.replaceChildren(
    problem
      ? element("div", { className: "problem", role: "alert" },
          element("p", {}, plain(problem.message)), element("div", { className: "actions" }, remedies))
      : "");
}

/** An event handler that shows in `place` what went wrong. */
export const attempt = (place, action) => async (event) => {
  showProblem(place, null);
  try {
    await action(event);
  } catch (problem) {
    showProblem(place, problem);
  }
};

export function save(blob, download) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
