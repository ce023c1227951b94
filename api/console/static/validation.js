// Judging a study's signature on new samples whose outcome is known.

import { element, table, warning } from "./dom.js";
import { METRICS, counted, percent } from "./words.js";

const RATES = {
  sensitivity: "Sensitivity", specificity: "Specificity",
  positive_predictive_value: "Positive predictive value", negative_predictive_value: "Negative predictive value",
};
const fixed = (value, digits = 2) => value?.toFixed(digits).replace(/^-(?=[0.]+$)/, "") ?? "–";
const ranged = ({ value, low, high }, show = fixed) => [show(value), `${show(low)} to ${show(high)}`];

/** The elements that show a validation. */
export function shownValidation(found) {
  const { performance, clinical_performance: clinical, decision, calibration, net_benefit: benefits } = found;
  const figures = [
    performance && [METRICS[performance.metric], ...ranged(performance)],
    clinical && [`${METRICS[clinical.metric]} of the clinical predictors alone`, ...ranged(clinical)],
    ...Object.entries(RATES).map(([name, title]) => decision?.[name] && [title, ...ranged(decision[name], percent)]),
    ["Calibration slope, where 1 is right", fixed(calibration.slope), ""],
  ];
  const sizes = found.samples_needed.map(({ width, n_samples }) => `${n_samples} for ${width}`).join(", ");
  const threshold = decision
    ? ` A sample is called ${decision.positive} from a probability of ${fixed(decision.threshold, 3)},
      and the predictive values are for a prevalence of ${percent(decision.prevalence)}.`
    : "";
  const subgroups = found.subgroups.map(({ column, level, n_samples, performance: own }) =>
    [`${column}: ${level}`, String(n_samples), ...(own ? ranged(own) : ["–", ""])]);
  return [
    ...found.warnings.map(warning),
    table(`${counted(found.n_samples, "new sample")}: ${found.outcome_summary}.${threshold}`,
      ["Figure", "Value", "95% interval"], figures.filter(Boolean)),
    found.calls.length && table("True and false calls", ["Class", "Called", "Samples", "Share of the class", "95% interval"],
      found.calls.map(({ actual, predicted, count, share }) => [actual, predicted, String(count), ...ranged(share, percent)])),
    subgroups.length && table("Performance by subgroup",
      ["Subgroup", "Samples", METRICS[performance?.metric] ?? "Performance", "95% interval"], subgroups),
    calibration.groups.length && table(`Calibration, of ${calibration.about}`,
      ["Samples", "Predicted", "Observed", "95% interval"],
      calibration.groups.map((each) => [String(each.n_samples), fixed(each.expected), ...ranged(each.observed)])),
    benefits.length && table("Net benefit, by the risk from which one would act",
      ["Risk", "Signature", "Act on everyone", ...(clinical ? ["Clinical predictors"] : [])],
      benefits.map((row) => [row.risk, row.signature, row.treat_all, ...(clinical ? [row.clinical] : [])].map((each) => fixed(each, 3)))),
    sizes && element("p", { className: "quiet" }, `Samples needed, by the width of the interval: ${sizes}.`),
  ].filter(Boolean);
}
