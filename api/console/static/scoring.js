// New samples for a study's signature: score them, or validate it on those whose outcome is known.

import { ask } from "./api.js";
import { button, element, save, showProblem, tick } from "./dom.js";
import { filesForm } from "./files.js";
import { fieldsOf, labelled, layoutFold, remediesFor } from "./layout.js";
import { shownPredictions, spreadsheet } from "./predictions.js";
import { shownValidation } from "./validation.js";
import { titleOf } from "./words.js";

const OUTCOME_FIELDS = { classes: ["label"], continuous: ["response"], survival: ["time", "event"] };
const ROUTES = {
  predictions: {
    title: "Score new samples", hint: "Nothing is stored.", shown: shownPredictions,
    ending: "csv", file: ({ items }) => spreadsheet(items),
  },
  validation: {
    title: "Validate", hint: "The samples need their outcome. Nothing is refitted or stored.", shown: shownValidation,
    ending: "json", file: (found) => new Blob([JSON.stringify(found, null, 2)], { type: "application/json" }),
  },
};

/** Two buttons that open one form in `place`. `stem` starts the name of what is saved. */
export function scoringButtons(job, dataset, place, stem) {
  let route, panel;
  const buttons = Object.entries(ROUTES).map(([name, { title }]) =>
    Object.assign(button(title, ({ target }) => {
      route = route === name ? null : name;
      for (const each of buttons) each.ariaExpanded = String(each === target && Boolean(route));
      place.hidden = !route;
      if (route) (panel ??= newPanel(job, dataset, place, stem)).open(route);
    }), { ariaExpanded: "false" }));
  return buttons;
}

function newPanel(job, dataset, place, stem) {
  let route, turn = 0;
  const [heading, note, result] = [element("h4"), element("p", { className: "quiet" }), element("div")];
  const files = filesForm("In any format that a study takes, with a sample sheet if need be.", (areNew) => {
    if (areNew) form.reset();
    send();
  });
  const outcome = element("div", { className: "fields" },
    [...OUTCOME_FIELDS[dataset.outcome], "subject"].map((name) => labelled(name, element("input", { placeholder: "Its column, if not as in the study" }))));
  const layout = layoutFold(["keep", "label_pattern", "visit_order", "cohort_assays"]);
  layout.append(outcome);
  const form = element("form", { onchange: send, onsubmit: (event) => event.preventDefault() },
    tick(`${titleOf("align")}: give a whole new batch the study’s means. It must have about the study’s mix of outcomes.`, { name: "align" }),
    layout);
  place.className = "panel";
  place.append(heading, note, files.element, form, result);

  async function send() {
    const mine = ++turn, { shown, file, ending } = ROUTES[route], name = route;
    form.hidden = !files.names().length;
    if (form.hidden) return result.replaceChildren();
    result.replaceChildren(element("p", { className: "quiet", role: "status" }, "Scoring…"));
    try {
      const found = await ask(`jobs/${job.id}/${name}`, { method: "POST", body: await files.body(fieldsOf(form)) });
      const keep = button(`Save the ${name}`, () => save(file(found), `${stem}-${name}.${ending}`));
      if (mine === turn) result.replaceChildren(...shown(found), element("p", {}, keep));
    } catch (problem) {
      if (mine !== turn) return;
      const remedies = remediesFor(problem, form);
      showProblem(result, problem, ...(remedies.length ? remedies : [button("Try again", send)]));
    }
  }

  return {
    open(name) {
      if (name === route) return;
      route = name;
      heading.textContent = ROUTES[name].title;
      note.textContent = ROUTES[name].hint;
      outcome.hidden = name !== "validation";
      send();
    },
  };
}
