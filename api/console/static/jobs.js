// The list of studies: progress, verdict, report, downloads, scoring, cancel, delete.

import { showAnswer } from "./answer.js";
import { ask, erase, list, send } from "./api.js";
import { deleteDataset, studiesOf } from "./datasets.js";
import { attempt, button, byId, element, save, showProblem } from "./dom.js";
import { showQuestion, showRivals } from "./rivals.js";
import { scoringButtons } from "./scoring.js";
import { repeatStudy } from "./study.js";
import { phrasesFor } from "./summary.js";
import { useStored } from "./upload.js";
import { VERDICTS, counted, nameOf, plain, summaryOf, when } from "./words.js";

const PAGE_SIZE = 10;
const POLL_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 5000;
const STATUSES = {
  waiting: "Waiting for answers", queued: "Waiting for a worker", running: "Running", canceling: "Stopping",
  succeeded: "Done", failed: "Failed", canceled: "Canceled",
};
const hasSignal = ({ verdict }) => ["signal", "depends"].includes(verdict?.conclusion);
// An interaction, or a design that scores no list, has a signal and no signature.
const hasSignature = (job) =>
  hasSignal(job) && job.spec.classifiers.length > 0 && (job.status === "succeeded" || (job.status === "running" && Boolean(job.answer)));
// Each download's title, its route, the end of its file's name, and which jobs have it.
const DOWNLOADS = [
  ["Report", "report", "report.html", () => true],
  ["Everything for a paper", "paper.zip", "paper.zip", () => true],
  ["Shortlist", "features.csv", "shortlist.csv", (job) => !job.verdict || hasSignal(job)],
  ["Every feature's test", "associations.csv", "tests.csv", (job) => job.verdict],
  ["Every set's test", "sets.csv", "sets.csv", (job) => job.verdict?.test && datasets.get(job.dataset_id).n_sets],
  ["Signature", "signature", "signature.json", hasSignature],
  ["Metrics", "metrics.csv", "metrics.csv", () => true],
  ["Rankings", "rankings.csv", "rankings.csv", () => true],
];
const rows = new Map();
const datasets = new Map();
let pages = 1, timer, latest;

byId("more-jobs").onclick = () => {
  pages += 1;
  refreshJobs();
};

/** Redraws what changed, and goes on polling while a study is under way. */
export async function refreshJobs() {
  clearTimeout(timer);
  const turn = (latest = Symbol());
  try {
    const { items: jobs, hasMore } = await list("jobs", PAGE_SIZE, pages);
    const unknown = new Set(jobs.flatMap((job) => [job.dataset_id, job.test_dataset_id]).filter((id) => id && !datasets.has(id)));
    await Promise.all([...unknown].map(async (id) => datasets.set(id, await ask(`datasets/${id}`))));
    if (turn !== latest) return;
    draw(jobs);
    byId("more-jobs").hidden = !hasMore;
    showProblem(byId("jobs-problem"), null);
    if (jobs.some((job) => !job.done)) timer = setTimeout(refreshJobs, POLL_MILLISECONDS);
  } catch (problem) {
    if (turn !== latest || problem.status === 401) return;
    showProblem(byId("jobs-problem"), problem);
    timer = setTimeout(refreshJobs, RETRY_MILLISECONDS);
  }
}

/** Rows stay in place from poll to poll, so the keyboard's focus does too. */
function draw(jobs) {
  const shown = byId("jobs");
  for (const [id, row] of rows) {
    if (!jobs.some((job) => job.id === id)) {
      row.item.remove();
      rows.delete(id);
    }
  }
  jobs.forEach((job, place) => {
    if (!rows.has(job.id)) {
      rows.set(job.id, newRow(job));
      shown.insertBefore(rows.get(job.id).item, shown.children[place] ?? null);
    }
    update(rows.get(job.id), job);
  });
  byId("no-jobs").hidden = jobs.length > 0;
}

function newRow({ dataset_id, test_dataset_id, spec, created_at }) {
  const dataset = datasets.get(dataset_id);
  const about = [...phrasesFor(spec, dataset, test_dataset_id && nameOf(datasets.get(test_dataset_id))), when(created_at)];
  const status = element("span", { role: "status" });
  const bar = element("progress", { max: 1, ariaLabel: "Progress" });
  const [state, question, answer, rivals, actions, note, scoring] = ["p", "div", "div", "div", "div", "div", "div"].map((tag) => element(tag));
  const item = element("li", { className: "card", tabIndex: -1 },
    element("div", { className: "job-head" }, element("h3", {}, nameOf(dataset)), status),
    element("p", { className: "quiet about" }, summaryOf(dataset), element("br"), about.join(" · ")),
    state, answer, question, bar, rivals, actions, note, scoring);
  return { item, status, bar, state, question, answer, rivals, note, actions, scoring };
}

function update(row, job) {
  const waiting = job.waiting_for, open = Object.entries(waiting?.open_tasks ?? {});
  row.bar.value = waiting ? 1 - open.reduce((sum, [, count]) => sum + count, 0) / waiting.n_tasks : job.progress;
  row.bar.hidden = job.done;
  const awaited = waiting && `It needs the answers to ${open.map(([name, count]) => `${counted(count, "task")} of ${name}`).join(" and ")},
    from the program that submitted it. It fails if none comes by ${when(waiting.until)}.`;
  const text = awaited ?? plain(job.error?.detail ?? "");
  if (row.state.textContent !== text) row.state.textContent = text;
  const known = JSON.stringify([job.verdict, job.answer, job.done]);
  if (row.known !== known) showAnswer(row.answer, job);
  row.known = known;
  const conclusion = ["running", "succeeded"].includes(job.status) && job.verdict?.conclusion;
  const state = [job.status, conclusion, hasSignature(job)].join();
  if (row.shown === state) return;
  row.shown = state;
  const isDoubtful = conclusion === "signal" && job.verdict.not_ruled_out?.length > 0;
  row.status.textContent = isDoubtful ? "Signal, with a doubt" : VERDICTS[conclusion] ?? STATUSES[job.status];
  row.status.className = `status ${conclusion || job.status}${isDoubtful ? " doubtful" : ""}`;
  if (isDoubtful || conclusion === "depends") showQuestion(row.question, job, refreshJobs);
  if (conclusion && job.done) showRivals(row.rivals, job.id);
  if (hasSignature(job)) row.scorers ??= scoringButtons(job, datasets.get(job.dataset_id), row.scoring, stemOf(job));
  else row.scoring.hidden = true;
  const offered = [job.done, hasSignature(job)].join();
  if (row.offered === offered) return;
  row.offered = offered;
  if (row.actions.contains(document.activeElement)) row.item.focus();
  row.actions.replaceChildren(...actionsFor(job, row).map((line) => element("div", { className: "actions" }, line)));
}

// The end of the id tells apart two studies of one file on one day.
const stemOf = (job) =>
  [nameOf(datasets.get(job.dataset_id)).replace(/(\.[a-z]\w*)+$/i, ""), job.created_at.slice(0, 10), job.id.slice(-4)].join("-");

/** One line of buttons, and for a finished study a second of downloads. */
function actionsFor(job, { note, scorers }) {
  const scoring = hasSignature(job) ? scorers : [];
  const path = `jobs/${job.id}`, dataset = datasets.get(job.dataset_id);
  const cancel = () => send(`${path}/cancel`, { method: "POST" }).then(refreshJobs);
  if (!job.done) return [[...scoring, button("Cancel", attempt(note, cancel))]];
  const again = button("Run again with changes", () => {
    useStored(dataset);
    repeatStudy(job);
    byId("step-study").focus();
  });
  const remove = button("Delete", attempt(note, () => deleteJob(job, dataset)), "link apart");
  if (job.status !== "succeeded") return [[again, remove]];

  const downloads = DOWNLOADS.filter(([, , , has]) => has(job)).map(([title, part, end]) =>
    button(title, attempt(note, async () => save(await (await send(`${path}/${part}`)).blob(), `${stemOf(job)}-${end}`)), "link"));
  const report = element("a", { href: `report?job=${job.id}`, target: "_blank", className: "button primary" }, "Open the report");
  return [
    [report, ...scoring, again],
    [element("span", { className: "quiet" }, "Save:"), ...downloads, remove],
  ];
}

async function deleteJob(job, dataset) {
  if (!confirm("Delete this study and its results?")) return;
  await erase(`jobs/${job.id}`);
  byId("jobs-title").focus();
  await refreshJobs();
  const others = await studiesOf(dataset), left = byId("left-behind");
  const eraseData = attempt(byId("jobs-problem"), () => deleteDataset(dataset));
  left.replaceChildren(element("p", { className: "warning" },
    `The study is deleted. Its data, ${nameOf(dataset)}, is still on the service`,
    others.length ? `, with ${counted(others.length, "other study", "other studies")}. ` : ". ",
    button("Delete the data too", eraseData, "link")));
}
