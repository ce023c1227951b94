// What the page calls things, and the service's messages in those words.

export const OUTCOME_ROLES = {
  label: "Outcome: classes", response: "Outcome: a number",
  time: "Survival time", event: "Survival event",
};
export const ROLES = {
  ...OUTCOME_ROLES, subject: "Subject", batch: "Batch", cohort: "Cohort", visit: "Visit", cell_type: "Cell type",
  covariates: "Covariate", clinical: "Clinical predictor", ignore: "Left out", keep: "A feature",
};
export const ASSAYS = {
  counts: "Counts, as from RNA-seq", sparse_counts: "Sparse counts, as from 16S or single cells",
  proportions: "Proportions", intensities: "Intensities, as from mass spectrometry",
  log_intensities: "Logged intensities", ct: "Ct values, as from qPCR", binary: "0 or 1", other: "Other numbers",
};
export const VERDICTS = {
  signal: "Signal", depends: "Depends", no_signal: "No signal", confounded: "Confounded", too_few_samples: "Too few samples",
};
export const CHOICE_OF_FEATURES = "the choice of features";
export const ORIENTATIONS = { samples_in_rows: "A row is a sample", features_in_rows: "A row is a feature" };
export const DATE_ORDERS = {
  day_first: "Day first: 31/01/2024", month_first: "Month first: 01/31/2024", year_first: "Year first: 24/01/31",
};
export const PATTERNS = { level: "Only each subject’s level", change: "Only each subject’s change" };
export const METRICS = { auc: "AUC", r2: "R²", c_index: "C-index" };
const FIELDS = {
  ...ROLES, ...ASSAYS, ...ORIENTATIONS,
  file: "Data files", assay: "Kind of measurement", block_assays: "Kind of measurement", classes: "Classes",
  orientation: "Layout", sheet: "Worksheet", decimal: "Decimal mark", n_features: "Width of an svmlight file",
  missing: "Marks for a missing value", header_row: "Header row", sample_ids: "Column of sample ids",
  feature_names: "Column of feature names", long_values: "Column of values, in a long table", layer: "Layer of an h5ad file",
  sample_columns: "Pattern for the samples’ columns", label_pattern: "Pattern for the class in an id or a text",
  encoding: "Encoding of the text", align: "Align", feature_map: "Other names of features", date_order: "Order of a date’s parts", visit_order: "Order of the visits",
  cohort_assays: "Each cohort’s assay", event_value: "Values that mean an event", other_time: "Second column of times",
  contrast: "Question", pattern: "Visits", decision: "Class to find", horizon: "Horizon", subgroups: "Subgroups", lists: "Your own lists",
  test_dataset_id: "Test set", preset: "Design", top_k: "List lengths", max_features: "Most features to recommend",
  selectors: "Selectors", seed: "Seed", preprocessing: "Preprocessing",
  binarize: "Cut into 0 and 1 at the median", cv: "cross-validation",
};
// Where the page has no field of the name, but another way to do it.
const PHRASES = [
  [/name it in the job's `decline`/g, "run the study again and untick it under “Adjust for”"],
  [/ in `(annotations|blocks|sets)`/g, " with “Add a file”"],
  [/\b(In|the) (the )?annotations\b/g, "$1 $2sample sheet"],
  [/'(samples_in_rows|features_in_rows)'/g, "`$1`"],
  [/ \(STABCORE_\w+\)/g, ""],
  [/ Send a data set in JSON[^.]*\./g, ""],
];

export const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
export const percent = (share) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const nameOf = (dataset) => dataset.name ?? "Unnamed data";

export const outcomeOf = ({ outcome_summary, classes }) =>
  outcome_summary ?? Object.entries(classes).map((each) => each.join(" ")).join(", ");

export const summaryOf = (dataset) =>
  `${counted(dataset.n_samples, "sample")} (${outcomeOf(dataset)}) · ${counted(dataset.n_features, "feature")}`;

export const outcomeColumns = ({ roles }) => Object.keys(roles).filter((name) => roles[name] in OUTCOME_ROLES);

/** The end of its id, which tells apart data sets that are alike in all else. */
export const markOf = ({ id }) => `no. ${id.slice(-4)}`;

/** How its files were read, which is what the revisions of one upload differ in. */
export function choicesOf({ roles, options: { ignore = [] } }) {
  const some = (names) => listed(names.length > 5 ? [...names.slice(0, 4), `${names.length - 4} more`] : names);
  const byRole = { ...Object.groupBy(Object.keys(roles), (name) => roles[name].replace("covariate", "covariates")), ignore };
  return Object.entries(byRole).filter(([, names]) => names.length).map(([role, names]) => `${ROLES[role].replace(/:.*/, "")}: ${some(names)}`);
}

/** The service is not told the unit of survival times, but their column's name often has it. */
export function timeUnitOf({ roles }) {
  const column = Object.keys(roles).find((name) => roles[name] === "time");
  const unit = column?.match(/(?<![a-z])(hour|day|week|month|year)s?(?![a-z])/i)?.[1];
  return unit ? `${unit.toLowerCase()}s` : `units of “${column}”`;
}

export const horizonOf = ({ horizon }, dataset) => `${horizon} ${timeUnitOf(dataset)}`.replace(/^(1 \w+)s/, "$1");

export const titleOf = (field) => (Object.hasOwn(FIELDS, field) ? FIELDS[field] : field.replaceAll("_", " "));

export const fieldsIn = (message) => [...message.matchAll(/`(\w+)`/g)].map(([, field]) => field);

/** The service writes for programs: a JSON pointer in front, and fields in backticks. */
export const plain = (message) =>
  PHRASES.reduce((text, [theirs, ours]) => text.replace(theirs, ours), message)
    .replace(/^\/(\w+)\S*: (Input )?/, (_, field, input) => titleOf(field) + (input ? " " : ": "))
    .split(/(?<=\.) /).filter((sentence) => !/`[^`]*[{"][^`]*`/.test(sentence)).join(" ")
    .replace(/\b(?:in|with) (?:the fields? |the upload's )?`(\w+)`/g, (_, field) =>
      `${Object.hasOwn(ROLES, field) ? "as" : "under"} “${titleOf(field)}”`)
    .replace(/(?:the fields? |the upload's )?`(\w+)`/g, (_, field) => `“${titleOf(field)}”`)
    .replace(/`([^`]*)`/g, "“$1”");
