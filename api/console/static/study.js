// Step 2: choose what to run, and submit the job.

import { ask } from "./api.js";
import { attempt, byId, element, options, showProblem, tick } from "./dom.js";
import { keepDataset, settledDataset } from "./upload.js";

const DESIGNS = {
  "": "Standard: start here",
  stability_study: "Full comparison, with ensembles and groups",
  ses: "Rankings of 0/1 data, on half samples",
};
const STEPS = { "": "The steps shown above", none: "None: leave the values as they are", binarize: "Cut into 0 and 1 at the median" };
const EARLIER = { earlier: "As in the earlier study" };
const form = byId("study"), fields = form.elements;

let catalog, dataset;
// The job that the service would run on the data set by default, once it has said.
let defaults = Promise.resolve({});
// The study to run again, if any, and the selectors that have a tick box, by name.
let earlier, offered = new Map();
let selectorsChanged, submitting;

export function watchStudy(onSubmitted) {
  catalog = Promise.all([fetch("console/selectors.json").then((reply) => reply.json()), ask("methods")])
    .then(([methods, { presets }]) => ({ methods, presets }), () => ({ methods: {}, presets: [] }));
  byId("selectors").onchange = () => (selectorsChanged = true);
  fields.design.onchange = () => {
    selectorsChanged = false;
    drawSelectors();
  };
  const run = attempt(byId("study-problem"), async () => {
    const studied = await settledDataset();
    if (!studied) throw new Error("The data could not be read. See step 1.");
    await ask("jobs", { method: "POST", json: await request(studied) });
    keepDataset(studied);
    await onSubmitted();
  });
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submitting) return;
    submitting = true;
    await run();
    submitting = false;
  };
  resetStudy();
}

/** Nothing carries over from one data set to the next, unless `job` is to be run again. */
export function resetStudy(job) {
  earlier = job;
  selectorsChanged = false;
  form.reset();
  byId("selectors").replaceChildren();
  form.hidden = !job;
  for (const [field, titles] of [["design", DESIGNS], ["steps", STEPS]]) {
    fields[field].replaceChildren(...options(job ? { ...EARLIER, ...titles } : titles));
  }
  fields.top_k.value = job?.spec.top_k.join(", ") ?? "";
  fields.max_features.value = job?.spec.max_features ?? "";
  fields.seed.value = job?.spec.seed ?? "";
  showProblem(byId("study-problem"), null);
  if (job) drawSelectors();
}

export function offerStudy(read) {
  if (read.outcome !== dataset?.outcome) selectorsChanged = false;
  dataset = read;
  form.hidden = false;
  // If the service would refuse the job, it says why when the study is run.
  defaults = ask("jobs?dry_run=true", { method: "POST", json: { dataset_id: read.id } })
    .then(({ spec }) => spec, (refusal) => ({ refusal }));
  drawSelectors();
}

const nameOf = ({ name, method, ensemble, groups }) =>
  name ?? [(groups ? "G" : "") + (ensemble ? "E" : ""), method].filter(Boolean).join("-");

async function drawSelectors() {
  const asked = defaults, [{ methods, presets }, usual] = await Promise.all([catalog, asked]);
  if (selectorsChanged || asked !== defaults) return;
  const design = fields.design.value;
  const given = design === "earlier" ? earlier.spec : presets.find(({ name }) => name === design)?.settings;
  const ticked = given?.selectors ?? usual.selectors?.map(({ method }) => ({ method })) ?? [];
  const fitting = Object.keys(methods).filter((method) => methods[method].outcomes.includes(dataset.outcome));
  offered = new Map([...fitting.map((method) => ({ method })), ...ticked].map((each) => [nameOf(each), each]));
  byId("selectors").replaceChildren(...[...offered].map(([value, { method, ensemble, groups }]) => {
    const title = (methods[method]?.title ?? method) + (ensemble ? " ensemble" : "") + (groups ? " on groups" : "");
    const checked = ticked.some((each) => nameOf(each) === value);
    return tick(element("span", {}, title, " ", element("code", {}, value)), { name: "selector", value, checked });
  }));
}

async function request({ id }) {
  const usual = await defaults, chosen = new FormData(form), design = chosen.get("design");
  if (usual.refusal && design && design !== "earlier") throw usual.refusal;
  const job = design === "earlier"
    ? { ...earlier.spec, test_dataset_id: earlier.test_dataset_id, tags: earlier.tags }
    // The papers adjust for nothing and split by the rows' order. Neither is safe for other data.
    : { preset: design || null, covariates: usual.covariates, sample_order: usual.sample_order };
  job.dataset_id = id;
  job.seed = Number(chosen.get("seed"));
  job.max_features = Number(chosen.get("max_features")) || null;
  job.top_k = chosen.get("top_k").match(/\d+/g)?.map(Number) ?? null;
  job.preprocessing = {
    "": usual.preprocessing, none: {}, binarize: { ...usual.preprocessing, binarize: true }, earlier: earlier?.spec.preprocessing,
  }[chosen.get("steps")];
  const variants = chosen.getAll("variant");
  if (selectorsChanged || variants.length) {
    const ticked = chosen.getAll("selector").map((name) => offered.get(name));
    if (!ticked.length) throw new Error("Tick one selector or more.");
    const added = variants.flatMap((variant) => ticked.map(({ method }) => ({ method, [variant]: {} })));
    job.selectors = [...new Map([...ticked, ...added].map((each) => [nameOf(each), each])).values()];
  }
  // An earlier study's selectors stop at the depth of its own longest list.
  if (String(job.top_k) !== String(earlier?.spec.top_k)) job.selectors &&= job.selectors.map(({ depth, ...rest }) => rest);
  return job;
}
