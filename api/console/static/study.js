// Step 2: the study. It is built from the form alone, and a dry run checks it after each change.

import { ask } from "./api.js";
import { attempt, byId, choose, drawTicks, element, offer, showProblem, ticksIn } from "./dom.js";
import { unfoldFor } from "./layout.js";
import { drawQuestion, forgetOutcome, questionOf, resetQuestion, scopeOf } from "./question.js";
import { differences, isSame, phrasesFor, titlesOf } from "./summary.js";
import { keepDataset, settledDataset, useStored } from "./upload.js";
import { listed, outcomeColumns } from "./words.js";

const DESIGNS = {
  stability_study: "Full comparison, with ensembles and groups",
  ses: "Rankings of 0/1 data, on half samples",
};
const STEPS = { none: "None: leave the values as they are", binarize: "Cut into 0 and 1 at the median", earlier: "As in the earlier study" };
const NOTE = `stabcore-study${location.pathname}`;
const form = byId("study"), fields = form.elements, folds = [...form.querySelectorAll("details")];
const only = (titles, offered) => Object.entries(titles).filter(([name]) => name in (offered ?? {}));

// The data set, and whether a correction is about to replace it.
let dataset, isStale;
// What the service would accept, asked for once a fold is opened, and the choices that it was for.
let offers, offersFor;
// The last dry run's spec, and the job or the plan that the form was filled from, if any.
let planned, earlier;
// By name: the selectors seen so far, those that the user ticked, if any, and those ticked before that.
let selectors, picked, variants;
// Columns: those that follow from the outcome, and those that a job named beyond the usual ones, or left out of them.
let declined, added, omitted;
// A job's fields that the form cannot show, each with what the form gave in its place.
let kept;
// One dry run is under way at a time. `turn` counts the changes, and each makes those before stale.
let queue = Promise.resolve(), turn = 0;

export function watchStudy(onSubmitted) {
  byId("methods").onchange = () => {
    if (!picked) variants = planned?.selectors.map(nameOf) ?? [];
    picked = ticksIn(byId("selectors"));
  };
  byId("adjusted").onchange = ({ target: { checked, value } }) => {
    declined[checked ? "delete" : "add"](value);
    omitted.delete(value);
  };
  byId("drop-kept").onclick = () => {
    kept.clear();
    review();
  };
  fields.preset.onchange = () => {
    picked = null;
    kept.clear();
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
  const last = noted();
  resetStudy();
  resumeStudy(last);
}

/** Nothing carries over from one data set to the next. */
export function resetStudy() {
  dataset = null;
  sessionStorage.removeItem(NOTE);
  fill();
  form.hidden = true;
}

function fill(job) {
  turn += 1;
  [earlier, offers, offersFor, planned, picked] = [job];
  [selectors, kept, declined, added, omitted] = [new Map(), new Map(), new Set(job?.spec.decline), new Set(), new Set()];
  form.reset();
  resetQuestion(job, dataset);
  choose(fields.preset, job?.spec.preset, DESIGNS[job?.spec.preset]);
  choose(fields.preprocessing);
  fields.seed.value = job?.spec.seed || "";
  for (const fold of folds) fold.open = Boolean(job?.id);
  showProblem(byId("study-problem"), null);
}

/** Fills the form so that it asks for `job` again. */
export function repeatStudy(job) {
  fill(job);
  note(job);
  draw();
  queue = queue.then(() => adopt(job)).catch(() => {}); // The review meets the same refusal, and shows it.
  review();
}

const stepsOf = ({ preprocessing }) => Object.keys(offers.steps).find((name) => isSame(offers.steps[name], preprocessing));

/** What was a default stays one, so that it can follow a correction of the data. All else is kept. */
async function adopt(job) {
  const { spec } = job;
  async function answer(question) {
    const reply = earlier === job && (await question());
    if (earlier !== job) throw new Error("The form holds another study by now.");
    return reply;
  }
  // Where the defaults are refused, as too costly for instance, nothing is taken for one.
  const blank = Object.fromEntries(Object.keys(spec).map((name) => [name, null]));
  const settled = () => answer(async () => (await dryRun().catch(() => ({ spec: blank }))).spec);

  await answer(askForOffers);
  choose(fields.preprocessing, stepsOf(spec), STEPS[stepsOf(spec)]);
  const usual = await settled(), [before, now] = [spec.covariates ?? [], usual.covariates ?? []];
  added = new Set(before.filter((name) => !now.includes(name)));
  omitted = new Set(now.filter((name) => !before.includes(name)));
  for (const name of differences(spec, usual)) {
    if (["top_k", "max_features"].includes(name)) fields[name].value = [spec[name]].flat().join(", ");
  }
  // Only the program that submitted a study can answer its outside selectors' tasks.
  const own = spec.selectors.filter(({ method }) => method !== "external");
  if (own.length && !isSame(own, usual.selectors)) {
    selectors.clear();
    remember(own);
    variants = picked = own.map(nameOf);
    const plain = (await settled()).selectors;
    for (const each of own.filter((each, at) => !isSame(each, plain?.[at]))) selectors.set(nameOf(each), each);
  }
  // To keep one field can change the default of another.
  for (let lost; lost?.length !== 0; ) {
    lost = differences(spec, await settled()).filter((name) => name !== "selectors" && !kept.has(name));
    for (const name of lost) kept.set(name, ownFields()[name]);
  }
}

/** The data set and the last plan outlast a reload of the tab. */
const noted = () => JSON.parse(sessionStorage.getItem(NOTE));
const note = ({ dataset_id, test_dataset_id, spec }) => sessionStorage.setItem(NOTE, JSON.stringify({ dataset_id, test_dataset_id, spec }));

async function resumeStudy(last) {
  const before = turn, stored = last && (await ask(`datasets/${last.dataset_id}`).catch(() => null));
  if (!stored || turn !== before) return;
  useStored(stored);
  if (last.spec) repeatStudy(last);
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
  // What was said of a column does not hold once it has another role, or has been left out.
  for (const names of [declined, added, omitted]) {
    for (const name of names) if (read.roles[name] !== dataset.roles[name] || read.reading?.ignored.includes(name)) names.delete(name);
  }
  if (dataset && !isSame(outcomeColumns(read), outcomeColumns(dataset))) forgetOutcome();
  note({ ...noted(), dataset_id: read.id });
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
    if (refused) {
      unfoldFor(reply, form);
    } else {
      planned = reply.spec;
      note(reply);
      // An interaction is adjusted for each of its factors, whatever was declined.
      for (const name of planned.covariates) for (const names of [declined, omitted]) names.delete(name);
    }
    showProblem(byId("study-problem"), refused && reply);
    byId("plan").replaceChildren(...(refused ? [] : planFor(reply)));
    draw();
    form.ariaBusy = "false";
  });
}

const dryRun = async (json) => ask("jobs?dry_run=true", { method: "POST", json: json ?? (await request()) });

async function askForOffers() {
  const json = { ...scopeOf(dataset), steps: fields.preprocessing.value, earlier_steps: earlier?.spec.preprocessing };
  if (isSame(json, offersFor)) return;
  const reply = await ask("console/offers", { method: "POST", json });
  if (json.dataset_id === dataset?.id) [offers, offersFor] = [reply, json];
}

function planFor({ spec, test_dataset_id }) {
  const phrases = phrasesFor(spec, dataset, test_dataset_id && fields.test_dataset_id.selectedOptions[0].text);
  const changes = earlier?.id && titlesOf(differences({ ...earlier, ...earlier.spec }, { dataset_id: dataset.id, test_dataset_id, ...spec }));
  return [
    element("p", {}, `It will run: ${phrases.join(" · ")}`),
    changes ? element("p", {}, changes.length ? `It differs from the earlier study in: ${listed(changes)}.` : "It is the same as the earlier study.") : "",
  ];
}

const nameOf = ({ name, method, ensemble, groups }) =>
  name ?? [(groups ? "G" : "") + (ensemble ? "E" : ""), method].filter(Boolean).join("-");

/** Without their settled parameters, which may not suit other list lengths. */
function remember(some) {
  for (const { name, method, ensemble, groups } of some) {
    const plain = { name, method, ensemble: ensemble && {}, groups: groups && {} };
    if (!selectors.has(nameOf(plain))) selectors.set(nameOf(plain), plain);
  }
}

function draw() {
  drawQuestion(dataset, offers);
  offer(fields.preset, [["", "Standard: start here"], ...only(DESIGNS, offers?.designs)]);
  offer(fields.preprocessing, [["", "The steps shown above"], ...only(STEPS, offers?.steps).filter(([name]) => name !== "earlier" || stepsOf(earlier.spec) === name)]);
  const columns = [...(planned?.covariates ?? []), ...declined, ...omitted].sort();
  drawTicks(byId("adjusted"), "decline", new Map(columns.map((name) => [name, name])), (name) => !declined.has(name) && !omitted.has(name));
  byId("kept").hidden = !kept.size;
  byId("kept-names").textContent = listed(titlesOf([...kept.keys()]));

  const methods = Object.keys(offers?.selectors ?? {}), ticked = picked ?? planned?.selectors.map(nameOf) ?? [];
  remember([...methods.map((method) => ({ method })), ...(planned?.selectors ?? [])]);
  const titles = [...methods, ...(picked ? variants : ticked)].map((name) => {
    const { method, ensemble, groups } = selectors.get(name);
    const title = (offers?.selectors[method] ?? method) + (ensemble ? " ensemble" : "") + (groups ? " on groups" : "");
    return [name, name === nameOf({ method, ensemble, groups }) ? title : `${name} (${title})`];
  });
  drawTicks(byId("selectors"), "selectors", new Map(offers && titles), (name) => ticked.includes(name));
}

async function request() {
  if (offers || folds.some(({ open }) => open)) await askForOffers();
  const json = ownFields();
  for (const [name, shown] of kept) {
    if (isSame(json[name], shown)) json[name] = earlier.spec[name];
    else kept.delete(name);
  }
  if (kept.has("covariates") || !(added.size + omitted.size)) return json;
  const { covariates, second_analysis } = (await dryRun(json)).spec;
  return { ...json, second_analysis, covariates: [...covariates.filter((name) => !omitted.has(name)), ...added] };
}

/** The fields that the form shows. */
function ownFields() {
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
  const further = [...fields.variant].filter(({ checked }) => checked).flatMap(({ value }) => ticked.map(({ method }) => ({ method, [value]: {} })));
  const byName = new Map(further.map((each) => [nameOf(each), each]));
  return [...ticked, ...[...byName.values()].filter((each) => !picked.includes(nameOf(each)))];
}
