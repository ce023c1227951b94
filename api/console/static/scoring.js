// New samples for a study's signature: score them, validate it, or transfer it to their site.

import { ask } from "./api.js";
import { button, element, options, save, showProblem, tick, warning } from "./dom.js";
import { filesForm } from "./files.js";
import { fieldsOf, labelled, layoutFold, remediesFor } from "./layout.js";
import { shownPredictions, spreadsheet } from "./predictions.js";
import { shownValidation } from "./validation.js";
import { ASSAYS, titleOf } from "./words.js";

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
  sites: {
    title: "Transfer to a site", shown: shownSite, noun: "signature",
    hint: "Give one batch of eight samples or more, with whichever outcomes are known. With none, it must hold every class. The samples are not stored.",
    ending: "json", file: ({ signature }) => new Blob([JSON.stringify(signature)], { type: "application/json" }),
  },
};

function shownSite({ signature: { site }, warnings }) {
  const text = `Transferred with ${site.n_samples} samples, of which ${site.n_known} had an outcome. Choose this site to score or validate others.`;
  return [...warnings.map(warning), element("p", { role: "status" }, text)];
}

/** Buttons that open one form in `place`. `stem` starts the name of what is saved. */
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
  const files = filesForm("In any format that a study takes, with a sample sheet if need be.", (what) => {
    const chosen = site.value;
    if (what === "new") form.reset();
    site.value = chosen;
    send();
  });
  const outcome = element("div", { className: "fields" },
    [...OUTCOME_FIELDS[dataset.outcome], "subject"].map((name) => labelled(name, element("input", { placeholder: "Its column, if not as in the study" }))));
  const layout = layoutFold(["keep", "label_pattern", "visit_order", "cohort_assays"]);
  layout.append(outcome);
  layout.querySelector(".fields").append(labelled("assay", element("select", {}, options({ "": "Work it out", ...ASSAYS }))));
  const [site, siteName] = [element("select"), element("input", { name: "name", placeholder: "Such as Pune" })];
  const siteChoice = element("label", { hidden: true }, "Signature", site);
  const scoring = element("div", {}, element("div", { className: "fields" }, siteChoice),
    tick(`${titleOf("align")}: if these samples were measured differently from the study’s, fit the signature to them before scoring. Use this only for a batch with a mix of outcomes, such as both cases and controls.`, { name: "align" }));
  const naming = element("div", { className: "fields" }, element("label", {}, "Name of the site", siteName), button("Transfer", () => send(true)));
  const form = element("form", { onchange: () => send(), onsubmit: (event) => event.preventDefault() }, scoring, naming, layout);
  place.className = "panel";
  place.append(heading, note, files.element, form, result);

  /** The site that was made last is the one to go on with. */
  async function offerSites(chosen = site.value) {
    const { items } = await ask(`jobs/${job.id}/sites`).catch(() => ({ items: [] }));
    site.replaceChildren(...options({ "": "The study’s own", ...Object.fromEntries(items.map((name) => [name, `For ${name}`])) }));
    site.value = chosen;
    siteChoice.hidden = !items.length;
  }
  if (job.done) offerSites("");

  /** A transfer is stored, so it waits until it is asked for. */
  async function send(isAsked = false) {
    const mine = ++turn, { shown, file, ending, noun = route } = ROUTES[route], name = route;
    form.hidden = !files.names().length;
    if (form.hidden || (name === "sites" && !isAsked)) return result.replaceChildren();
    result.replaceChildren(element("p", { className: "quiet", role: "status" }, "Scoring…"));
    try {
      const query = site.value && name !== "sites" ? `?site=${encodeURIComponent(site.value)}` : "";
      const [body] = await files.bodies(fieldsOf(form));
      const found = await ask(`jobs/${job.id}/${name}${query}`, { method: "POST", body });
      if (name === "sites") await offerSites(siteName.value.trim());
      const keep = button(`Save the ${noun}`, () => save(file(found), `${stem}-${noun}.${ending}`));
      if (mine === turn) result.replaceChildren(...shown(found, job, dataset), element("p", {}, keep));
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
      outcome.hidden = name === "predictions";
      scoring.hidden = name === "sites";
      naming.hidden = name !== "sites";
      send();
    },
  };
}
