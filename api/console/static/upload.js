// Step 1: send the files once, and have the service read them again after each correction.

import { ask, erase } from "./api.js";
import { button, byId, showProblem } from "./dom.js";
import { filesForm } from "./files.js";
import { corrections, fillReading, resetReading, revisionOf, showReading, showRefusal, watchReading } from "./reading.js";
import { listed, nameOf, plain } from "./words.js";

const NOTES = {
  new: "These are other files, so the roles and the study’s settings start afresh. The earlier data is still under “Data on the service”.",
  again: "These files have the same names as before, so the roles and the study’s settings are kept. The earlier data is still under “Data on the service”.",
};
let listeners;
// The data set on the page, and those that a correction revises: itself, or each of its cohorts.
let current = null, sources = [];
// What the last reading stored, if no study has used it. The next reading of the same files replaces it.
let drafts = [];
// One reading is under way at a time. `turn` counts the changes, and each makes those before stale.
let queue = Promise.resolve(), turn = 0;

const files = filesForm("CSV, xlsx, GEO, h5ad and more. Drop one file, or several omics or cohorts with their sample sheets.", (what) => {
  byId("files-note").textContent = (sources.length && files.names().length && NOTES[what]) || "";
  sources = [];
  // Files of the same names may be another cohort's, so what was stored of the earlier ones stays.
  if (what !== "changed") drafts = [];
  if (what === "new") {
    resetReading();
    listeners.onNew();
  }
  byId("stored-note").textContent = "";
  read();
}, { isStudy: true });

/** `onNew` is called for other data than before, `onStale` before each reading, and `onRead` after it. */
export function watchUploads(given) {
  listeners = given;
  byId("files").append(files.element);
  watchReading(read);
}

/** The data set that the page shows, once every correction has been read. Null if refused. */
export async function settledDataset() {
  for (let seen; seen !== turn; await queue) seen = turn;
  return current;
}

export function keepDataset({ id }) {
  if (drafts.some((each) => each.id === id)) drafts = [];
}

export function useStored(dataset) {
  if (dataset.id === current?.id) return;
  files.clear(dataset.files.map(({ name }) => name));
  [current, sources] = [dataset, [dataset]];
  byId("stored-note").textContent = dataset.revisable
    ? `${nameOf(dataset)} is on the service. You can change its outcome and roles here, without its files.`
    : `${nameOf(dataset)} is on the service without its files, so its outcome and roles cannot be changed. To change them, start from the files, or from the data sets that it was combined from.`;
  fillReading(dataset);
  listeners.onRead(dataset);
}

export function forgetDataset({ id }) {
  const isOther = (each) => each.id !== id;
  drafts = drafts.filter(isOther);
  if (current?.id === id || (!sources.every(isOther) && !files.names().length)) files.clear();
  else if (!sources.every(isOther)) sources = [];
}

function read() {
  const mine = ++turn, names = sources.length ? sources.map(nameOf) : files.names(), idle = listeners.onStale();
  current = null;
  showProblem(byId("upload-problem"), null);
  byId("upload-status").textContent = names.length ? `Reading ${listed(names)}…` : "";
  if (names.length) queue = Promise.all([queue, idle]).then(() => mine === turn && replace(mine));
}

async function replace(mine) {
  const made = [], problem = await store(made).catch((error) => error);
  let outdated = made;
  if (mine === turn && problem) {
    const remedies = [...files.remedies(), ...showRefusal(problem)];
    showProblem(byId("upload-problem"), problem, ...(remedies.length ? remedies : [button("Try again", read)]));
    remedies[0]?.focus();
  } else if (mine === turn) {
    [outdated, drafts, current] = [drafts, made, made.at(-1)];
    sources = made.filter(({ revisable }) => revisable);
    showReading(current, sources[0]);
    listeners.onRead(current);
  }
  if (mine === turn) byId("upload-status").textContent = "";
  // If this fails, the data set stays in the list, where it can be deleted.
  for (const { id } of outdated) await erase(`datasets/${id}`).catch(() => {});
  listeners.onStored();
}

/** Adds to `made` each data set that it stores. The last is the one to study. */
async function store(made) {
  const requests = sources.length
    ? sources.map((each) => [nameOf(each), `datasets/${each.id}/revisions`, { json: revisionOf(each) }])
    : (await files.bodies(corrections())).map((body) => [body.get("file").name, "datasets", { body }]);
  for (const [name, path, options] of requests) {
    made.push(await ask(path, { method: "POST", ...options }).catch((problem) => {
      if (requests.length > 1) problem.message = `${name}: ${plain(problem.message)}`;
      throw problem;
    }));
  }
  if (made.length > 1) made.push(await ask("datasets/combined", { method: "POST", json: { dataset_ids: made.map(({ id }) => id) } }));
}
