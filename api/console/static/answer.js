// A study's answer on its card. The sentences and figures are the service's, so they are the report's too.

import { ask } from "./api.js";
import { button, element, showProblem, table, warning } from "./dom.js";
import { plain } from "./words.js";

const MOST_POINTS = 3, MOST_CAUTIONS = 3;
// One card is asked for at a time, as the service limits how many requests of a key may wait.
let queue = Promise.resolve();

const paragraph = (text, className = "") => text && element("p", { className }, plain(text));

function listOf({ answer }) {
  const names = answer?.features.map((name, at) => (answer.labels?.[at] && answer.labels[at] !== name ? `${answer.labels[at]} (${name})` : name));
  return names?.length && element("ol", { className: "answer", ariaLabel: "The list" }, names.map((name) => element("li", {}, name)));
}

/** The first `most`, and the others in a fold. */
const folded = (items, most, title) =>
  [...items.slice(0, most), items.length > most && element("details", {}, element("summary", {}, title), items.slice(most))];

const point = ({ question, figure, text }) =>
  element("div", { className: "point" },
    element("h5", {}, question), element("p", {}, figure && element("strong", {}, `${figure} `), plain(text)));

const steps = ({ steps }) => (steps.length ? [
  element("h5", {}, "What to do next"),
  element("ol", { className: "steps", ariaLabel: "What to do next" }, steps.map((step) => element("li", {}, plain(step)))),
] : []);

function told(job, { answer, cautions, threshold }) {
  return [
    element("h4", { className: "headline" }, plain(answer.headline)),
    paragraph(`${answer.reason} ${answer.biology}`.trim()),
    listOf(job),
    paragraph(answer.advice),
    ...folded(cautions.map(warning), MOST_CAUTIONS, "More warnings"),
    ...folded(answer.points.map(point), MOST_POINTS, "More about this answer"),
    ...steps(answer),
    threshold && table(plain(threshold.caption), threshold.header, threshold.rows.map(([name, , cells]) => [name, ...cells])),
  ];
}

/** The verdict and the list are known before the job is done, and stand there until the rest comes. */
export function showAnswer(place, job) {
  const show = (children) => place.replaceChildren(...children.filter(Boolean)), note = element("div");
  const running = job.verdict && !job.done && "The study is still running. How well the list predicts, any warnings and the report come when it is done.";
  show([paragraph(job.verdict?.text), listOf(job), paragraph(running, "quiet"), note]);
  if (job.status !== "succeeded") return;
  queue = queue
    .then(async () => place.isConnected && show(told(job, await ask(`console/jobs/${job.id}/card`, { method: "POST" }))))
    .catch((problem) => showProblem(note, problem, button("Try again", () => showAnswer(place, job))));
}
