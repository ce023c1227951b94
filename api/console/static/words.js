// What the page calls things, and the service's messages in those words.

export const OUTCOME_ROLES = {
  label: "Outcome: classes", response: "Outcome: a number",
  time: "Survival time", event: "Survival event",
};
export const ROLES = {
  ...OUTCOME_ROLES, subject: "Subject", batch: "Batch", cohort: "Cohort",
  covariates: "Covariate", ignore: "Not used", keep: "A feature",
};
export const ASSAYS = {
  counts: "Counts, as from RNA-seq", sparse_counts: "Sparse counts, as from 16S or single cells",
  proportions: "Proportions", intensities: "Intensities, as from mass spectrometry",
  log_intensities: "Logged intensities", ct: "Ct values, as from qPCR", binary: "0 or 1", other: "Other numbers",
};
export const VERDICTS = {
  signal: "Signal", no_signal: "No signal", confounded: "Confounded", too_few_samples: "Too few samples",
};
export const ORIENTATIONS = { samples_in_rows: "A row is a sample", features_in_rows: "A row is a feature" };
const FIELDS = {
  ...ROLES, ...ASSAYS, ...ORIENTATIONS,
  file: "Data file", annotations: "Sample sheet", assay: "Kind of measurement", classes: "Classes",
  orientation: "Layout", sheet: "Worksheet", decimal: "Decimal mark", n_features: "Width of an svmlight file",
  missing: "Marks for a missing value", header_row: "Header row", sample_ids: "Column of sample ids",
  feature_names: "Column of feature names", long_values: "Column of values", layer: "Layer",
  sample_columns: "Pattern for the samples’ columns", label_pattern: "Pattern for the class",
  top_k: "List lengths", selectors: "Selectors", seed: "Seed", preprocessing: "Preprocessing",
  binarize: "Cut into 0 and 1 at the median", cv: "cross-validation",
};

export const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const nameOf = (dataset) => dataset.name ?? "Unnamed data";

export const outcomeOf = ({ outcome_summary, classes }) =>
  outcome_summary ?? Object.entries(classes).map((each) => each.join(" ")).join(", ");

export const summaryOf = (dataset) =>
  `${counted(dataset.n_samples, "sample")} (${outcomeOf(dataset)}) · ${counted(dataset.n_features, "feature")}`;

const titleOf = (field) => (Object.hasOwn(FIELDS, field) ? FIELDS[field] : field.replaceAll("_", " "));

/** The service writes for programs: a JSON pointer in front, and fields in backticks. */
export const plain = (message) =>
  message
    .replace(/^\/(\w+)\S*: (Input )?/, (_, field, input) => titleOf(field) + (input ? " " : ": "))
    .split(/(?<=\.) /).filter((sentence) => !/`[^`]*[{"][^`]*`/.test(sentence)).join(" ")
    .replace(/\b(?:in|with) (?:the fields? |the upload's )?`(\w+)`/g, (_, field) =>
      `${Object.hasOwn(ROLES, field) ? "as" : "under"} “${titleOf(field)}”`)
    .replace(/(?:the fields? |the upload's )?`(\w+)`/g, (_, field) => `“${titleOf(field)}”`);
