// What a study tried as rival explanations, what it used, and the question that they leave.

import { ask } from "./api.js";
import { attempt, button, element, table } from "./dom.js";
import { CHOICE_OF_FEATURES, plain } from "./words.js";

const MOST_TABLES = 2;
const USES = {
  term: "Adjusted for", unit: "Unit of evidence", restates_outcome: "Restates the outcome", none: "Left alone",
};

/** The result is fetched only when the fold is first opened. */
export function showRivals(place, jobId) {
  const body = element("div");
  const fold = element("details", {}, element("summary", {}, "Could something else explain it?"), body);
  fold.addEventListener("toggle", attempt(body, async () => {
    const { rivals, adjusted } = await ask(`jobs/${jobId}/result`);
    const rows = rivals.map(({ column, use, reason }) =>
      [column, adjusted?.columns.includes(column) ? "In the second analysis" : USES[use], plain(reason)]);
    body.replaceChildren(rows.length
      ? table("Rival explanations", ["Column", "Use", "Why"], rows)
      : element("p", { className: "quiet" }, "The files have no further column about the samples, beyond any that the verdict names."));
  }), { once: true });
  place.replaceChildren(fold);
}

function crossTable({ column, cells }) {
  const [levels, outcomes] = ["level", "outcome"].map((part) => [...new Set(cells.map((cell) => cell[part]))]);
  const shown = ({ n_samples, score }) => (score === null ? "0" : `${n_samples} (${score.toFixed(2).replace("-", "−")})`);
  const rows = levels.map((level) => [level, ...cells.filter((cell) => cell.level === level).map(shown)]);
  return table("Samples, and in brackets their mean score on the leading features", [column, ...outcomes], rows);
}

/** Each answer to `depends` is a new study that differs from this one in nothing else. */
export function showQuestion(place, job, onSubmitted) {
  const { spec, dataset_id, test_dataset_id } = job, named = job.verdict.depends_on;
  const columns = named.filter((name) => name !== CHOICE_OF_FEATURES), they = columns.length > 1;
  const [evidence, problem] = [element("div"), element("div")];
  const answer = (title, field, names) => button(title, attempt(problem, async ({ target }) => {
    target.disabled = true;
    const json = { ...spec, dataset_id, test_dataset_id, [field]: [...spec[field], ...names] };
    await ask("jobs", { method: "POST", json }).then(onSubmitted).finally(() => (target.disabled = false));
  }));
  // Only the program that submitted a study can answer its outside selectors' tasks.
  const answers = spec.selectors.some(({ method }) => method === "external") ? [] : [
    columns.length && answer(they ? "They follow from the outcome" : "It follows from the outcome", "decline", columns),
    columns.length && answer(they ? "They came first" : "It came first", "covariates", columns),
    named.includes(CHOICE_OF_FEATURES) && answer("Other samples picked the features", "decline", [CHOICE_OF_FEATURES]),
  ];
  place.replaceChildren(evidence, element("div", { className: "actions" }, answers), problem);
  if (job.status !== "succeeded") return;
  attempt(problem, async () => {
    evidence.replaceChildren(...(await ask(`jobs/${job.id}/result`)).evidence.slice(0, MOST_TABLES).map(crossTable));
  })();
}
