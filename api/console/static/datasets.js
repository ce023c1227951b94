// The list of data sets that the service holds: use one again, or delete it.

import { ask, erase, list } from "./api.js";
import { attempt, button, byId, element, redraw, showProblem } from "./dom.js";
import { forgetDataset, useStored } from "./upload.js";
import { choicesOf, counted, markOf, nameOf, summaryOf, when } from "./words.js";

const PAGE_SIZE = 10, LARGE_PAGE = 100;
let onDeleted, pages = 1, latest;
// The ids of those that are ticked to be combined.
let ticked = new Set();

export function watchDatasets(listener) {
  onDeleted = listener;
  byId("more-datasets").onclick = () => {
    pages += 1;
    refreshDatasets();
  };
  byId("combine").onclick = attempt(byId("combine-problem"), async () => {
    if (ticked.size < 2) throw new Error("Tick two data sets or more.");
    const combined = await ask("datasets/combined", { method: "POST", json: { dataset_ids: [...ticked] } });
    ticked.clear();
    await refreshDatasets();
    study(combined);
  });
  refreshDatasets();
}

function study(dataset) {
  useStored(dataset);
  byId("step-file").focus();
}

export async function refreshDatasets() {
  const turn = (latest = Symbol());
  try {
    const { items, hasMore } = await list("datasets", PAGE_SIZE, pages);
    if (turn !== latest) return;
    const ids = items.map(({ id }) => id);
    ticked = new Set([...ticked].filter((id) => ids.includes(id)));
    redraw(byId("datasets"), ids, () => items.map(row));
    byId("combining").hidden = items.length < 2;
    byId("no-datasets").hidden = items.length > 0;
    byId("more-datasets").hidden = !hasMore;
    showProblem(byId("datasets-problem"), null);
  } catch (problem) {
    if (turn === latest) showProblem(byId("datasets-problem"), problem);
  }
}

export async function studiesOf({ id }) {
  const { items } = await list("jobs", LARGE_PAGE);
  return items.filter((job) => [job.dataset_id, job.test_dataset_id].includes(id));
}

/** Its studies go with it, as they hold its sample ids and some of its values. */
export async function deleteDataset(dataset) {
  const studies = await studiesOf(dataset);
  const also = studies.length ? `, with ${counted(studies.length, "study", "studies")} of it` : "";
  if (!confirm(`Delete ${nameOf(dataset)} from the service${also}?`)) return;
  try {
    for (const { id } of studies) await erase(`jobs/${id}`);
    await erase(`datasets/${dataset.id}`);
    forgetDataset(dataset);
  } finally {
    await onDeleted();
  }
  byId("datasets-title").focus();
  await refreshDatasets();
}

function row(dataset) {
  const note = element("div");
  const onchange = ({ target }) => ticked[target.checked ? "add" : "delete"](dataset.id);
  const box = element("input", { type: "checkbox", checked: ticked.has(dataset.id), onchange });
  return element("li", { className: "card slim" },
    element("div", { className: "job-head" },
      element("div", {},
        element("h3", {}, element("label", {}, box, " ", nameOf(dataset))),
        element("p", { className: "quiet" }, summaryOf(dataset), element("br"),
          [...choicesOf(dataset), when(dataset.created_at), markOf(dataset)].join(" · "))),
      element("div", { className: "actions" },
        button("New study", () => study(dataset)), button("Delete", attempt(note, () => deleteDataset(dataset)), "link"))),
    note);
}
