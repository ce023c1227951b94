// Step 1: send the files, and send them again after each correction.

import { ask, erase } from "./api.js";
import { button, byId, showProblem } from "./dom.js";
import { filesForm } from "./files.js";
import { corrections, resetReading, showReading, showRefusal, watchReading } from "./reading.js";
import { listed, nameOf } from "./words.js";

let listeners;
// The data set on the page, and the last upload if no study has used it yet.
let current = null, draft = null;
// One upload is under way at a time. `turn` counts the changes, and each makes those before stale.
let queue = Promise.resolve(), turn = 0;
// The files of `draft`.
let drafted = [];

const files = filesForm("CSV, xlsx, GEO, h5ad and more. Drop one file, or several omics and a sample sheet together.", (areNew) => {
  if (areNew) {
    // An upload stays, in the list of data sets, unless all its files have come again.
    if (!drafted.every((name) => files.names().includes(name))) draft = null;
    resetReading();
    listeners.onNew();
  }
  read();
});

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
  if (draft?.id === id) draft = null;
}

export function useStored(dataset) {
  if (dataset.id === current?.id) return;
  files.clear();
  current = dataset;
  byId("stored-name").textContent = nameOf(dataset);
  showReading(dataset, 0);
  listeners.onRead(dataset);
}

export function forgetDataset({ id }) {
  keepDataset({ id });
  if (current?.id === id) files.clear();
}

function read() {
  const mine = ++turn, names = files.names(), idle = listeners.onStale();
  current = null;
  showProblem(byId("upload-problem"), null);
  byId("upload-status").textContent = names.length ? `Reading ${listed(names)}…` : "";
  if (names.length) queue = Promise.all([queue, idle]).then(() => mine === turn && upload(mine));
}

async function upload(mine) {
  const outdated = draft;
  draft = null;
  await discard(outdated);
  const reply = await send().catch((problem) => problem);
  const refused = reply instanceof Error;
  if (mine !== turn) {
    await discard(refused ? null : reply);
  } else if (refused) {
    byId("upload-status").textContent = "";
    const remedies = showRefusal(reply);
    showProblem(byId("upload-problem"), reply, ...(remedies.length ? remedies : [button("Try again", read)]));
    remedies[0]?.focus();
  } else {
    byId("upload-status").textContent = "";
    current = draft = reply;
    drafted = files.names();
    showReading(reply, files.nTables());
    listeners.onRead(reply);
  }
  listeners.onStored();
}

const send = async () => ask("datasets", { method: "POST", body: await files.body(corrections()) });

/** If this fails, the data set stays in the list, where it can be deleted. */
const discard = (dataset) => dataset && erase(`datasets/${dataset.id}`).catch(() => {});
