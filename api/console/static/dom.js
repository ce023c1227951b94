export const byId = (id) => document.getElementById(id);

/** Build an element. Strings become text nodes, so a name is never read as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const button = (text, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, text);

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The service's messages put the names of fields in backticks. */
export const withCode = (message) =>
  message.split(/`(\w+)`/).map((part, place) => (place % 2 ? element("code", {}, part) : part));

export function showProblem(id, problem, ...remedies) {
  const shown = problem && element("div", { className: "problem" }, element("p", {}, withCode(problem.message)), ...remedies);
  byId(id).replaceChildren(shown || "");
}
