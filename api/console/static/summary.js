// A settled study in a line, before it runs and on its card.

import { ASSAYS, PATTERNS, counted, horizonOf, listed, percent, titleOf } from "./words.js";

const MOST_NAMED_SELECTORS = 3, USUAL_LONGEST = 20;
const STEPS = { log2: "logged", binarize: "cut into 0 and 1", clip: "clipped" };
const OWN_TITLES = {
  dataset_id: "the reading of the data", covariates: "what is adjusted for", decline: "what is adjusted for",
  classifiers: "predictors", decision: "threshold", permutations: "number of shuffles", max_permutations: "number of shuffles",
};

const canonical = (value) =>
  JSON.stringify(value ?? null, (_, each) =>
    each?.constructor === Object ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each);
export const isSame = (one, other) => canonical(one) === canonical(other);

/** What the page calls a job's fields. */
export const titlesOf = (names) => [...new Set(names.map((name) => OWN_TITLES[name] ?? titleOf(name).toLowerCase()))];

/** The fields that are otherwise in `now`. */
export const differences = (before, now) => Object.keys(now).filter((name) => name in before && !isSame(before[name], now[name]));

/** All that the page lets a user change, so that two studies of one file never look alike. */
export function phrasesFor(spec, dataset, testSet) {
  const { contrast, decision, selectors, covariates, decline, preprocessing } = spec;
  const having = (role) => Object.keys(dataset.roles).filter((name) => dataset.roles[name] === role);
  const said = (start, names) => names?.length && `${start} ${listed(names)}`;
  const blocks = dataset.blocks.filter(({ name }) => spec.blocks?.includes(name) ?? true);
  const kindOf = ({ assay }) => ASSAYS[assay]?.split(",")[0].toLowerCase();
  const steps = [preprocessing ?? {}, ...Object.values(preprocessing?.blocks ?? {})]
    .flatMap((own) => [own.normalization && "normalised", ...Object.keys(STEPS).map((step) => own[step] && STEPS[step])]);
  const rate = ["specificity", "sensitivity"].find((name) => decision?.[name]);
  return [
    said("outcome in", ["label", "response", "time", "event"].flatMap(having).filter(Boolean)),
    contrast?.classes?.map((group) => group.join(" + ")).join(" against "),
    contrast?.order && `trend over ${contrast.order.join(", ")}`,
    contrast?.interaction && `interaction with ${contrast.interaction}`,
    said("subjects in", having("subject")),
    said("visits in", having("visit")),
    PATTERNS[spec.pattern]?.toLowerCase(),
    said("adjusted for", covariates) || "not adjusted",
    covariates?.length ? said("not for", decline) : said("declined", decline),
    said("clinical predictors", having("clinical")),
    blocks.length ? listed(blocks.map((block) => `${block.name} (${kindOf(block)})`)) : kindOf(dataset),
    listed([...new Set(steps.filter(Boolean))]),
    testSet && `tested on ${testSet}`,
    decision && [
      `a test for ${decision.positive}`, rate && `at ${percent(decision[rate])} ${rate}`,
      decision.prevalence && `and ${percent(decision.prevalence)} prevalence`,
    ].filter(Boolean).join(" "),
    spec.horizon && `risk within ${horizonOf(spec, dataset)}`,
    said("performance by", spec.subgroups),
    said("scoring", spec.lists?.map(({ name }) => name)),
    selectors.length > MOST_NAMED_SELECTORS ? counted(selectors.length, "selector") : selectors.map(({ name }) => name).join(", "),
    `k = ${spec.top_k.join(", ")}`,
    (spec.max_features ?? USUAL_LONGEST) !== USUAL_LONGEST && `at most ${spec.max_features} recommended`,
    spec.seed && `seed ${spec.seed}`,
  ].filter(Boolean);
}
