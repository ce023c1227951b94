// What a study asks, and what makes its signature a test. A field that is hidden asks nothing.

import { byId, choose, drawTicks, element, offer, options, redraw, ticksIn } from "./dom.js";
import { PATTERNS, counted, markOf, nameOf, timeUnitOf } from "./words.js";

const INTERACTION = "interaction:";
const OF_CLASSES = { classes: "Some classes against others", order: "A trend over ordered classes" };
const fields = byId("study").elements;
const show = (control, isShown) => (control.closest("label, fieldset").hidden = !isShown);
const valueOf = (control) => (control.closest("label[hidden]") ? "" : control.value);
const share = (control) => (valueOf(control) ? Number(`${control.valueAsNumber.toFixed(8)}e-2`) : null);
const percent = (value) => (value ? Number((100 * value).toPrecision(12)) : "");
const interaction = (column) => [INTERACTION + column, `Whether the effect differs with ${column}`];

// Each class's group, or its place in the order, where that is not the usual one. 0 leaves it out.
let places;
let blocksLeftOut, subgroups;

fields.contrast.addEventListener("change", () => places.clear());
byId("blocks").onchange = ({ target }) => blocksLeftOut[target.checked ? "delete" : "add"](target.value);
byId("subgroups").onchange = ({ target }) => subgroups[target.checked ? "add" : "delete"](target.value);

/** Empty, or as in `job` on its data set. */
export function resetQuestion(job, dataset) {
  const { contrast, decision, blocks, pattern, horizon } = job?.spec ?? {};
  const groups = contrast?.classes ?? contrast?.order?.map((name) => [name]);
  places = new Map(groups && Object.keys(dataset.classes).map((name) => [name, 1 + groups.findIndex((group) => group.includes(name))]));
  blocksLeftOut = new Set(blocks && dataset.blocks.map(({ name }) => name).filter((name) => !blocks.includes(name)));
  subgroups = new Set(job?.spec.subgroups);
  const kind = contrast?.classes ? "classes" : "order";
  choose(fields.contrast, ...(contrast?.interaction ? interaction(contrast.interaction) : contrast ? [kind, OF_CLASSES[kind]] : []));
  choose(fields.pattern, ...(pattern in PATTERNS ? [pattern, PATTERNS[pattern]] : []));
  choose(fields.decision, decision?.positive);
  choose(fields.test_dataset_id, job?.test_dataset_id);
  fields.rate.value = decision?.sensitivity ? "sensitivity" : "specificity";
  fields.level.value = percent(decision?.sensitivity ?? decision?.specificity);
  fields.prevalence.value = percent(decision?.prevalence);
  fields.horizon.value = horizon ?? "";
  fields.lists.value = (job?.spec.lists ?? []).map(({ name, features }) => `${name} = ${features.join("; ")}`).join("\n");
  redraw(byId("places"), null, () => []);
}

/** What was asked about one outcome says nothing about another. */
export function forgetOutcome() {
  places.clear();
  if (fields.contrast.value in OF_CLASSES) choose(fields.contrast);
  choose(fields.decision);
  for (const control of [fields.level, fields.prevalence, fields.horizon]) control.value = "";
}

export function drawQuestion(dataset, offers) {
  const classes = Object.keys(dataset.classes), kind = fields.contrast.value;
  offer(fields.contrast, {
    "": "Which features go with the outcome", ...(classes.length > 2 && OF_CLASSES),
    ...Object.fromEntries(offers?.interactions.map(interaction) ?? []),
  });
  drawPlaces(kind in OF_CLASSES ? classes : [], kind);
  offer(fields.pattern, { "": "Both their level and their change", ...(offers?.patterns.length && PATTERNS) });
  show(fields.pattern, fields.pattern.length > 1);
  drawTicks(byId("blocks"), "blocks", new Map(dataset.blocks.map(({ name }) => [name, name])), (name) => !blocksLeftOut.has(name));

  const predicts = !kind.startsWith(INTERACTION);
  const sides = kind === "classes" ? groupsOf(dataset).map((group) => group.join(" + ")) : classes;
  if (!["", ...sides].includes(fields.decision.value)) choose(fields.decision);
  offer(fields.decision, [["", "None: call the likelier class"], ...sides.map((name) => [name, name])]);
  show(fields.decision, predicts && classes.length && kind !== "order");
  for (const control of [fields.rate, fields.level, fields.prevalence]) show(control, valueOf(fields.decision));
  show(fields.horizon, predicts && dataset.outcome === "survival");
  byId("time-unit").textContent = timeUnitOf(dataset);
  show(fields.lists, predicts);
  const columns = predicts ? [...(offers?.subgroups ?? []), ...subgroups] : [];
  drawTicks(byId("subgroups"), "subgroups", new Map(columns.map((name) => [name, name])), (name) => subgroups.has(name));
  const sets = offers?.test_sets ?? [], isShared = (one) => sets.some((each) => each !== one && each.name === one.name);
  const others = sets.map((each) => [each.id, isShared(each) ? `${nameOf(each)} (${counted(each.n_samples, "sample")}, ${markOf(each)})` : nameOf(each)]);
  offer(fields.test_dataset_id, [["", "None: hold out samples in turn"], ...others]);
}

const placeOf = (name, at) => places.get(name) ?? (fields.contrast.value === "order" ? at + 1 : Math.min(at + 1, 2));

function drawPlaces(classes, kind) {
  const titles = [...classes.map((_, at) => [at + 1, `${kind === "order" ? "Place" : "Group"} ${at + 1}`]), [0, "Left out"]];
  redraw(byId("places"), [kind, classes], () => classes.map((name, at) => {
    const id = `place of ${name}`, onchange = ({ target }) => places.set(name, Number(target.value));
    return element("div", { className: "role" },
      element("label", { htmlFor: id }, name), element("select", { id, onchange }, options(titles, placeOf(name, at))));
  }));
}

function groupsOf({ classes }) {
  const names = Object.keys(classes);
  return names.map((_, group) => names.filter((name, at) => placeOf(name, at) === group + 1)).filter(({ length }) => length);
}

function contrastOf(dataset) {
  const kind = fields.contrast.value;
  if (!(kind in OF_CLASSES)) return kind ? { interaction: kind.slice(INTERACTION.length) } : null;
  const groups = groupsOf(dataset);
  if (groups.length < 2) throw new Error(`The question needs classes in two ${kind === "order" ? "places" : "groups"} or more.`);
  if (kind === "classes") return { classes: groups };
  if (groups.some(({ length }) => length > 1)) throw new Error("Give each class a place of its own in the order.");
  return { order: groups.flat() };
}

/** The job's fields that say which samples and features are studied. */
export function scopeOf(dataset) {
  const blocks = ticksIn(byId("blocks"));
  if (dataset.blocks.length && !blocks.length) throw new Error("Tick one block or more.");
  return {
    dataset_id: dataset.id,
    test_dataset_id: fields.test_dataset_id.value || null,
    contrast: contrastOf(dataset),
    blocks: blocks.length < dataset.blocks.length ? blocks : null,
  };
}

/** Semicolons part the features where a line has any, as a lipid's name may hold a comma. */
function listOf(line, at) {
  const [, name = `List ${at + 1}`, text] = line.match(/^(?:([^=]*)=)?(.*)$/);
  return { name: name.trim(), features: text.split(/;\s/.test(text) ? /;\s/ : /[,\t]/).map((each) => each.trim()).filter(Boolean) };
}

export function questionOf(dataset) {
  const positive = valueOf(fields.decision);
  if (positive && fields.level.validity.rangeUnderflow) throw new Error(`Give the ${fields.rate.value} in percent, such as 90 and not 0.9.`);
  return {
    ...scopeOf(dataset),
    pattern: valueOf(fields.pattern) || "auto",
    decision: positive ? { positive, [fields.rate.value]: share(fields.level), prevalence: share(fields.prevalence) } : null,
    horizon: valueOf(fields.horizon) ? fields.horizon.valueAsNumber : null,
    subgroups: ticksIn(byId("subgroups")),
    lists: valueOf(fields.lists).split("\n").filter((line) => line.trim()).map(listOf),
  };
}
