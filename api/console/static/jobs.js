// The list of studies: progress, cancel, report, downloads, delete.

import { ask, hasKey, send } from "./api.js";
import { button, byId, counted, element, showProblem } from "./dom.js";

const PAGE_SIZE = 10;
const POLL_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 5000;
const STATUSES = {
  queued: "Waiting for a worker", running: "Running", canceling: "Stopping",
  succeeded: "Done", failed: "Failed", canceled: "Canceled",
};
const TABLES = {
  "features.csv": "Shortlist", "metrics.csv": "Metrics", "rankings.csv": "Rankings",
};
const rows = new Map();
const datasets = new Map();
let pages = 1, timer, latest;

byId("more").onclick = () => {
  pages += 1;
  refreshJobs();
};

/** Redraws what changed, and goes on polling while a study is under way. */
export async function refreshJobs() {
  clearTimeout(timer);
  const turn = (latest = Symbol());
  try {
    const { jobs, token } = await fetchJobs();
    if (turn !== latest) return;
    draw(jobs);
    byId("more").hidden = !token;
    showProblem("jobs-problem", null);
    if (jobs.some((job) => !job.done)) timer = setTimeout(refreshJobs, POLL_MILLISECONDS);
  } catch (problem) {
    if (turn !== latest || problem.status === 401) return;
    showProblem("jobs-problem", problem);
    timer = setTimeout(refreshJobs, RETRY_MILLISECONDS);
  }
}

async function fetchJobs() {
  const jobs = [];
  let token = "";
  for (let page = 0; page < pages && token !== null; page++) {
    const reply = await ask(`jobs?page_size=${PAGE_SIZE}&page_token=${token}`);
    jobs.push(...reply.items);
    token = reply.next_page_token;
  }
  const unknown = new Set(jobs.map((job) => job.dataset_id).filter((id) => !datasets.has(id)));
  await Promise.all([...unknown].map(async (id) => datasets.set(id, await ask(`datasets/${id}`))));
  return { jobs, token };
}

/** Rows stay in place from poll to poll, so the keyboard's focus does too. */
function draw(jobs) {
  const list = byId("jobs");
  for (const [id, row] of rows) {
    if (!jobs.some((job) => job.id === id)) {
      row.item.remove();
      rows.delete(id);
    }
  }
  jobs.forEach((job, place) => {
    if (!rows.has(job.id)) {
      rows.set(job.id, newRow(job));
      list.insertBefore(rows.get(job.id).item, list.children[place] ?? null);
    }
    update(rows.get(job.id), job);
  });
  byId("no-jobs").hidden = jobs.length > 0;
}

function newRow({ dataset_id, spec, created_at }) {
  const started = new Date(created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const about = [counted(spec.selectors.length, "selector"), `k = ${spec.top_k.join(", ")}`, started];
  const status = element("span", { role: "status" });
  const bar = element("progress", { max: 1, ariaLabel: "Progress" });
  const note = element("div");
  const actions = element("div", { className: "actions" });
  const item = element("li", { className: "card", tabIndex: -1 },
    element("div", { className: "job-head" },
      element("h3", {}, datasets.get(dataset_id).name ?? "Unnamed data"), status),
    element("p", { className: "quiet" }, about.join(" · ")), bar, note, actions);
  return { item, status, bar, note, actions };
}

function update(row, job) {
  row.bar.value = job.progress;
  row.bar.hidden = job.done;
  if (row.shown === job.status) return;
  row.shown = job.status;
  row.status.textContent = STATUSES[job.status];
  row.status.className = `status ${job.status}`;
  if (job.error) row.note.replaceChildren(element("p", { className: "problem" }, job.error.detail));
  if (!job.done && row.actions.hasChildNodes()) return;
  if (row.actions.contains(document.activeElement)) row.item.focus();
  row.actions.replaceChildren(...actionsFor(job, row));
}

function actionsFor(job, row) {
  const path = `jobs/${job.id}`;
  const attempt = (action) => async (event) => {
    row.note.replaceChildren();
    try {
      await action(event);
    } catch (problem) {
      row.note.replaceChildren(element("p", { className: "problem", role: "alert" }, problem.message));
    }
  };
  const cancel = () => send(`${path}/cancel`, { method: "POST" }).then(refreshJobs);
  const erase = async () => {
    if (!confirm("Delete this study and its results?")) return;
    await send(path, { method: "DELETE" });
    byId("jobs-title").focus();
    await refreshJobs();
  };
  if (!job.done) return [button("Cancel", attempt(cancel))];
  const remove = button("Delete", attempt(erase), "link apart");
  if (job.status !== "succeeded") return [remove];

  const link = (text, part, properties) =>
    element("a", { href: `v1/${path}/${part}`, onclick: attempt(followWithKey), ...properties }, text);
  return [
    link("Open the report", "report", { className: "button primary", target: "_blank" }),
    link("Save it", "report", { download: `${job.id}-report.html` }),
    ...Object.entries(TABLES).map(([part, text]) => link(`${text} CSV`, part, { download: `${job.id}-${part}` })),
    remove,
  ];
}

/** A plain link cannot carry the key, so the file is fetched here and handed to the browser. */
async function followWithKey(event) {
  if (!hasKey()) return;
  event.preventDefault();
  const link = event.currentTarget;
  // Opened now, as browsers block a tab that opens long after the click.
  const tab = link.target ? open() : null;
  try {
    const response = await send(link.getAttribute("href").replace("v1/", ""));
    const href = URL.createObjectURL(await response.blob());
    if (tab) tab.location = href;
    else element("a", { href, download: link.download || "report.html" }).click();
  } catch (problem) {
    tab?.close();
    throw problem;
  }
}
