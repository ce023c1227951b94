// New samples' predictions, on the page and as a file.

import { element, table, warning } from "./dom.js";
import { counted, horizonOf, percent } from "./words.js";

const MOST_SHOWN = 50;
const REASONS = {
  empty: "It has no values",
  feature_range: "Its values are far from the study’s",
  sample_scale: "It is on another scale than the study",
  term_range: "A covariate is missing or far from the study’s",
  one_visit: "Its subject has only one visit",
  new_level: "Its batch, or another of its values, is new",
  moved: "Its batch has moved, so it gets only a score",
};
const hasRisks = (items) => items.some(({ risk }) => typeof risk === "number");
const classesOf = (items) => Object.keys(items.find((item) => item.probabilities)?.probabilities ?? {});

const short = (value) => (typeof value === "number" ? String(Number(value.toPrecision(4))) : value);
const probability = (value) => (value > 0.999 ? "> 0.999" : value < 0.001 ? "< 0.001" : value.toFixed(3));
const noteOn = ({ reasons, n_missing }) =>
  [...reasons.map((reason) => REASONS[reason]), n_missing && `${counted(n_missing, "value")} missing`].filter(Boolean).join("; ");

/** A column holds one quantity, so that its rows can be compared. */
export function shownPredictions({ items, warnings }, job, dataset) {
  const columns = [
    ["Sample", ({ sample }) => sample],
    ["Predicted", ({ predicted }) => short(predicted ?? "No call")],
    ...classesOf(items).map((name) => [`Probability of ${name}`, ({ probabilities }) => probabilities && probability(probabilities[name])]),
    hasRisks(items) && [`Risk within ${horizonOf(job.spec, dataset)}`, ({ risk }) => risk !== null && percent(risk)],
    items.some(({ probabilities, risk }) => !probabilities && risk === null) && ["Score", ({ score }) => short(score)],
    ["Note", noteOn],
  ].filter(Boolean);
  const some = items.length > MOST_SHOWN ? ` These are the first ${MOST_SHOWN}.` : "";
  const rows = items.slice(0, MOST_SHOWN).map((item) => columns.map(([, cell]) => cell(item)));
  return [
    ...warnings.map(warning),
    element("div", { className: "wide" }, table(`${counted(items.length, "new sample")}.${some}`, columns.map(([title]) => title), rows)),
  ];
}

export function spreadsheet(items) {
  const classes = classesOf(items);
  const columns = ["sample", "predicted", "score", ...(hasRisks(items) ? ["risk"] : []), "outlier", "reasons", "n_missing"];
  const rows = items.map((item) => {
    const flat = { ...item, reasons: item.reasons.join("; ") };
    return [...columns.map((name) => flat[name]), ...classes.map((name) => item.probabilities?.[name])];
  });
  // As in the service's own files, an apostrophe keeps a name from being run as a formula.
  const cell = (value) =>
    typeof value === "string" ? `"${value.replace(/^\s*[=+\-@＝＋－＠]/, "'$&").replaceAll('"', '""')}"` : value;
  const lines = [[...columns, ...classes.map((name) => `probability_${name}`)], ...rows].map((each) => `${each.map(cell)}\r\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}
