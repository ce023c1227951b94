// New samples' predictions, on the page and as a file.

import { table, warning } from "./dom.js";
import { counted, percent } from "./words.js";

const MOST_SHOWN = 50;
const REASONS = {
  empty: "It has no values",
  feature_range: "Its values are far from the study’s",
  sample_scale: "It is on another scale than the study",
  term_range: "A covariate is missing or far from the study’s",
  one_visit: "Its subject has only one visit",
  new_level: "Its batch, or another of its values, is new",
  moved: "Its batch has moved, so this is only its score",
};
const hasRisks = (items) => items.some(({ risk }) => typeof risk === "number");
const classesOf = (items) => Object.keys(items.find((item) => item.probabilities)?.probabilities ?? {});

export function shownPredictions({ items, warnings }) {
  const some = items.length > MOST_SHOWN ? ` These are the first ${MOST_SHOWN}.` : "";
  const figure = classesOf(items).length ? "Probability" : hasRisks(items) ? "Risk by the horizon" : "Score";
  return [
    ...warnings.map(warning),
    table(`${counted(items.length, "new sample")}.${some}`, ["Sample", "Predicted", figure, "Note"], items.slice(0, MOST_SHOWN).map(row)),
  ];
}

function row({ sample, predicted, score, probabilities, risk, reasons, n_missing }) {
  const short = (value) => (typeof value === "number" ? String(Number(value.toPrecision(4))) : value);
  const notes = [...reasons.map((reason) => REASONS[reason]), n_missing && `${counted(n_missing, "value")} missing`];
  const figure = probabilities ? Math.min(probabilities[predicted], 0.999).toFixed(3) : risk === null ? short(score) : percent(risk);
  return [sample, short(predicted ?? "No call"), figure, notes.filter(Boolean).join("; ")];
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
