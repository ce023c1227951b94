// Step 2: the study. It is built from the form alone, and a dry run checks it after each change.

import { ask } from "./api.js";
import { attempt, byId, choose, drawTicks, element, offer, showProblem, ticksIn } from "./dom.js";
import { unfoldFor } from "./layout.js";
import { drawQuestion, questionOf, resetQuestion, scopeOf } from "./question.js";
import { differences, isSame, phrasesFor } from "./summary.js";
import { keepDataset, settledDataset } from "./upload.js";
import { listed } from "./words.js";

const DESIGNS = {
  stability_study: "Full comparison, with ensembles and groups",
  ses: "Rankings of 0/1 data, on half samples",
};
const STEPS = { none: "None: leave the values as they are", binarize: "Cut into 0 and 1 at the median" };
const form = byId("study"), fields = form.elements, folds = [...form.querySelectorAll("details")];
const only = (titles, offered) => Object.entries(titles).filter(([name]) => name in (offered ?? {}));

// The data set, and whether a correction is about to replace it.
let dataset, isStale;
// What the service would accept, asked for once a fold is opened, and the choices that it was for.
let offers, offersFor;
// The last dry run's spec, and the job that is being run again, if any.
let planned, earlier;
// By name: the selectors seen so far, those that the user ticked, if any, and those ticked before that.
let selectors, picked, variants;
let declined;
// One dry run is under way at a time. `turn` counts the changes, and each makes those before stale.
let queue = Promise.resolve(), turn = 0;

export function watchStudy(onSubmitted) {
  byId("methods").onchange = () => {
    if (!picked) variants = planned?.selectors.map(nameOf) ?? [];
    picked = ticksIn(byId("selectors"));
  };
  byId("adjusted").onchange = ({ target }) => declined[target.checked ? "delete" : "add"](target.value);
  fields.preset.onchange = () => {
    picked = null;
    for (const variant of fields.variant) variant.checked = false;
  };
  form.onchange = () => review();
  for (const fold of folds) fold.ontoggle = () => fold.open && !offers && review();
  // A browser cannot point at a wrong field that is folded away.
  form.addEventListener("invalid", ({ target }) => (target.closest("details").open = true), true);
  const run = attempt(byId("study-problem"), async () => {
    const studied = await settledDataset();
    if (!studied) throw new Error("The data could not be read. See step 1.");
    for (let seen; seen !== turn; await queue) seen = turn;
    await ask("jobs", { method: "POST", json: await request() });
    keepDataset(studied);
    await onSubmitted();
  });
  let isSubmitting;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    await run();
    isSubmitting = false;
  };
  resetStudy();
}

/** Nothing carries over from one data set to the next. */
export function resetStudy() {
  dataset = null;
  fill();
  form.hidden = true;
}

function fill(job) {
  turn += 1;
  [earlier, offers, offersFor, planned, picked] = [job];
  [selectors, declined] = [new Map(), new Set(job?.spec.decline)];
  form.reset();
  resetQuestion(job, dataset);
  choose(fields.preset, job?.spec.preset, DESIGNS[job?.spec.preset]);
  choose(fields.preprocessing);
  fields.seed.value = job?.spec.seed || "";
  for (const fold of folds) fold.open = Boolean(job);
  showProblem(byId("study-problem"), null);
}

/** Fills the form with as much of `job` as it can show. The plan then says what differs. */
export function repeatStudy(job) {
  const { spec } = job;
  fill(job);
  draw();
  queue = queue.then(async () => {
    if (earlier !== job) return;
    await askForOffers();
    const steps = Object.keys(offers.steps).find((name) => isSame(offers.steps[name], spec.preprocessing));
    if (earlier !== job) return;
    choose(fields.preprocessing, steps, STEPS[steps]);
    // What was a default stays one, so that it can follow a correction of the data.
    const usual = (await dryRun()).spec, namesIn = (each) => each.selectors.map(nameOf);
    if (earlier !== job) return;
    for (const name of ["top_k", "max_features"]) {
      if (!isSame(spec[name], usual[name])) fields[name].value = [spec[name]].flat().join(", ");
    }
    const own = spec.selectors.filter(({ method }) => method in offers.selectors);
    remember(own);
    if (own.length && !isSame(namesIn(spec), namesIn(usual))) variants = picked = own.map(nameOf);
  }).catch(() => {}); // The review meets the same refusal, and shows it.
  review();
}

/** Resolves once nothing more is being asked about the data set. */
export function pauseStudy() {
  turn += 1;
  isStale = true;
  byId("plan").replaceChildren();
  showProblem(byId("study-problem"), null);
  return queue;
}

export function offerStudy(read) {
  // A column that has just been given a role, or been left out, is no longer the one declined.
  for (const name of declined) {
    if (read.roles[name] !== dataset?.roles[name] || read.reading?.ignored.includes(name)) declined.delete(name);
  }
  if (!dataset) choose(fields.test_dataset_id, read.test_dataset_id, "Its own test set");
  [dataset, isStale] = [read, false];
  form.hidden = false;
  review();
}

function review() {
  const mine = ++turn;
  if (isStale || !dataset) return;
  draw();
  form.ariaBusy = "true";
  queue = queue.then(async () => {
    if (mine !== turn) return;
    const reply = await dryRun().catch((problem) => problem), refused = reply instanceof Error;
    if (mine !== turn) return;
    if (refused) unfoldFor(reply, form);
    else planned = reply.spec;
    // An interaction is adjusted for each of its factors, whatever was declined.
    if (!refused) for (const name of planned.covariates) declined.delete(name);
    showProblem(byId("study-problem"), refused && reply);
    byId("plan").replaceChildren(...(refused ? [] : planFor(reply)));
    draw();
    form.ariaBusy = "false";
  });
}

const dryRun = async () => ask("jobs?dry_run=true", { method: "POST", json: await request() });

async function askForOffers() {
  const json = { ...scopeOf(dataset), steps: fields.preprocessing.value };
  if (isSame(json, offersFor)) return;
  const reply = await ask("console/offers", { method: "POST", json });
  if (json.dataset_id === dataset?.id) [offers, offersFor] = [reply, json];
}

function planFor({ spec, test_dataset_id }) {
  const phrases = phrasesFor(spec, dataset, test_dataset_id && fields.test_dataset_id.selectedOptions[0].text);
  const changes = earlier && differences({ ...earlier, ...earlier.spec }, { dataset_id: dataset.id, test_dataset_id, ...spec });
  return [
    element("p", {}, `It will run: ${phrases.join(" · ")}`),
    earlier ? element("p", {}, changes.length ? `It differs from the earlier study in: ${listed(changes)}.` : "It is the same as the earlier study.") : "",
  ];
}

const nameOf = ({ method, ensemble, groups }) =>
  [(groups ? "G" : "") + (ensemble ? "E" : ""), method].filter(Boolean).join("-");

/** A selector's other settings are left behind, as the page does not show them. */
function remember(some) {
  for (const { method, ensemble, groups } of some) {
    const plain = { method, ensemble: ensemble && {}, groups: groups && {} };
    selectors.set(nameOf(plain), plain);
  }
}

function draw() {
  drawQuestion(dataset, offers);
  offer(fields.preset, [["", "Standard: start here"], ...only(DESIGNS, offers?.designs)]);
  offer(fields.preprocessing, [["", "The steps shown above"], ...only(STEPS, offers?.steps)]);
  const columns = [...(planned?.covariates ?? []), ...declined].sort();
  drawTicks(byId("adjusted"), "decline", new Map(columns.map((name) => [name, name])), (name) => !declined.has(name));

  const methods = Object.keys(offers?.selectors ?? {}), ticked = picked ?? planned?.selectors.map(nameOf) ?? [];
  remember([...methods.map((method) => ({ method })), ...(planned?.selectors ?? [])]);
  const titles = [...methods, ...(picked ? variants : ticked)].map((name) => {
    const { method, ensemble, groups } = selectors.get(name);
    return [name, (offers?.selectors[method] ?? method) + (ensemble ? " ensemble" : "") + (groups ? " on groups" : "")];
  });
  drawTicks(byId("selectors"), "selectors", new Map(offers && titles), (name) => ticked.includes(name));
}

async function request() {
  if (offers || folds.some(({ open }) => open)) await askForOffers();
  const [preset, steps] = [fields.preset.value, fields.preprocessing.value];
  for (const [control, offered] of [[fields.preset, offers?.designs], [fields.preprocessing, offers?.steps]]) {
    if (control.value && !offered?.[control.value]) throw new Error(`“${control.selectedOptions[0].text}” does not fit these data.`);
  }
  return {
    ...(preset && offers.designs[preset]),
    ...(steps && { preprocessing: offers.steps[steps] }),
    ...(picked && { selectors: chosenSelectors() }),
    ...questionOf(dataset),
    decline: [...declined],
    top_k: fields.top_k.value.match(/\d+/g)?.map(Number) ?? null,
    max_features: Number(fields.max_features.value) || null,
    seed: Number(fields.seed.value),
  };
}

function chosenSelectors() {
  if (!picked.length) throw new Error("Tick one selector or more.");
  const ticked = picked.map((name) => selectors.get(name));
  const added = [...fields.variant].filter(({ checked }) => checked).flatMap(({ value }) => ticked.map(({ method }) => ({ method, [value]: {} })));
  return [...new Map([...ticked, ...added].map((each) => [nameOf(each), each])).values()];
}
