// The one form for files: those of a study, and those of new samples.

import { ask } from "./api.js";
import { button, element, keepingFocus, options } from "./dom.js";

const PARTS = { data: "Measurements", sheet: "Sample sheet" };
const IN_WORKBOOK = { ...PARTS, both: "Both, on two worksheets" };
// A file of these kinds is never anything else.
const FIXED = { sets: "Sets, such as pathways", feature_map: "Other names of features" };
const TOGETHER = { "": "Different measurements of the same samples", cohorts: "Separate cohorts, each with samples of its own" };
// A larger file is not sent twice just to learn that it is no sheet.
const LARGEST_SHEET_BYTES = 32e6;
let nForms = 0;

/**
 * `onChange` is told what happened: the files are "new", have come "again" under the names they had, or
 * were "changed" by one more, one less or another part. A study's files may be cohorts, and others may have a map.
 */
export function filesForm(hint, onChange, { isStudy = false } = {}) {
  // Each file with its part, which is null until the service or the user has said. A cohort's sheet has its `table`.
  let entries = [];
  // The files of the stored data set that the page shows, if it has none at hand.
  let storedNames = [];
  const prefix = `files ${++nForms}`, list = element("ul", { className: "files" });
  const first = picker("Data files", hint, (files) => take(files, "new"));
  const further = element("div", { className: "drops" },
    picker("Add a file", isStudy ? "A sample sheet, another omics or cohort, or pathways as GMT" : "A sample sheet, or another omics", (files) => take(files, "changed")),
    !isStudy && picker(FIXED.feature_map, "If they differ from the study’s: a CSV file that pairs the two names", ([file]) =>
      change([...entries.filter(({ part }) => part !== "feature_map"), { file, part: "feature_map" }])));
  const together = element("select", { onchange: () => change(entries.map(({ file, part }) => ({ file, part }))) }, options(TOGETHER));
  const question = element("label", { className: "heading together" }, "These tables are", together);
  const names = () => entries.map(({ file }) => file.name);
  const having = (part) => entries.filter((entry) => entry.part === part || (entry.part === "both" && part in PARTS));

  function take(files, otherwise) {
    const isAgain = files.every(({ name }) => [...names(), ...storedNames].includes(name));
    if (!isAgain && otherwise === "new") entries = having("feature_map");
    const added = [];
    for (const file of files) {
      const entry = isAgain && entries.find((each) => each.file.name === file.name);
      if (entry) entry.file = file;
      else added.push({ file, part: /\.gmt(\.\w+)?$/i.test(file.name) ? "sets" : null });
    }
    change([...entries, ...added], isAgain ? "again" : otherwise);
  }

  function change(next, what = next.length ? "changed" : "new") {
    [entries, storedNames] = [next, []];
    for (const entry of entries) if (!entry.isChosen && !(entry.part in FIXED)) entry.part = null;
    if (what === "new") together.value = "";
    draw();
    onChange(what);
  }

  /** `value` is a part, or the place of the table that a sheet belongs to. */
  function choose(entry, value) {
    const table = entries[value];
    for (const each of entries) {
      each.isChosen = true;
      if (value !== "data" && !together.value && !(each.part in FIXED)) each.part = "data";
    }
    Object.assign(entry, { part: table ? "sheet" : value, table });
    change([...entries]);
  }

  function partsFor(entry) {
    if (entry.part in FIXED) return [[entry.part, FIXED[entry.part]]];
    const tables = together.value ? having("data").filter((each) => each !== entry) : [];
    return [
      ...Object.entries(/\.(xls[xmb]?|ods)$/i.test(entry.file.name) ? IN_WORKBOOK : PARTS),
      ...tables.map((each) => [entries.indexOf(each), `Sample sheet of ${each.file.name}`]),
    ];
  }

  function draw() {
    further.hidden = !entries.length;
    question.hidden = !isStudy || (having("data").length < 2 && !together.value);
    keepingFocus(() => list.replaceChildren(...entries.map((entry, at) => {
      const id = `${prefix} ${at}`, { name } = entry.file;
      const remove = button("Remove", () => {
        first.control.focus();
        change(entries.filter((each) => each !== entry));
      }, "link");
      remove.ariaLabel = `Remove ${name}`;
      const onchange = ({ target }) => choose(entry, target.value);
      const chosen = having("data").includes(entry.table) ? entries.indexOf(entry.table) : entry.part;
      return element("li", { className: "role" },
        element("label", { htmlFor: id }, name),
        element("select", { id, onchange, disabled: !entry.part }, options(entry.part ? partsFor(entry) : { "": "…" }, chosen)),
        remove);
    })));
  }

  /** The service tells a sheet by what it holds. Among cohorts, each file may be one. */
  async function settleParts() {
    const own = entries, open = own.filter(({ part }) => !part), small = open.filter(({ file }) => file.size <= LARGEST_SHEET_BYTES);
    const mayHaveOne = own.filter(({ part }) => !(part in FIXED)).length > 1 && small.length && !having("sheet").length;
    const sheets = [];
    for (const group of together.value ? small.map((each) => [each]) : mayHaveOne ? [small] : []) {
      const body = await formWith(group.map(({ file }) => ["files", file]));
      sheets.push(group[(await ask("console/sheet", { method: "POST", body })).sheet]);
    }
    if (own !== entries) throw new Error("The files have changed.");
    for (const entry of open) entry.part = sheets.includes(entry) ? "sheet" : "data";
    for (const entry of open) entry.table = entry.part === "sheet" && having("sheet").length > 1 ? namesake(entry, having("data")) : null;
    if (open.length) draw();
  }

  function filesOf([first, ...blocks]) {
    const isOwn = (sheet) => !together.value || (sheet.part === "both" ? sheet : sheet.table ?? first) === first;
    const sheets = having("sheet").filter(isOwn);
    if (sheets.length > 1) throw new Error(`${first.file.name} can have only one sample sheet. Beside each sheet, choose the table that it describes.`);
    const parts = { file: [first], blocks, annotations: sheets, sets: having("sets"), feature_map: having("feature_map") };
    return Object.entries(parts).flatMap(([field, own]) => own.map(({ file }) => [field, file]));
  }

  draw();
  return {
    element: element("div", {}, element("div", { className: "drops" }, first, further), list, question),
    names,
    clear(stored = []) {
      change([]);
      storedNames = stored;
    },
    /** The way out where several tables were refused as measurements of the same samples. */
    remedies: () => (question.hidden || together.value ? [] : [button("The tables are separate cohorts", () => {
      together.value = "cohorts";
      together.onchange();
    })]),
    /** A request's body, or one for each cohort: the files, each in the field of its part, and then `fields`. */
    async bodies(fields) {
      await settleParts();
      const tables = having("data");
      if (!tables.length) throw new Error("There is no file of measurements. Add one, or say above which file it is.");
      return Promise.all((together.value ? tables.map((each) => [each]) : [tables]).map(async (own) => {
        const body = await formWith(filesOf(own));
        for (const field of fields) body.append(...field);
        return body;
      }));
    },
  };
}

/** The one table whose name shares the most words with the sheet's. Ids cannot tell, as cohorts often use the same. */
function namesake(sheet, tables) {
  const wordsOf = ({ file }) => file.name.toLowerCase().replace(/(\.[a-z]\w*)+$/, "").match(/\p{L}+|\d+/gu) ?? [];
  const shared = tables.map((table) => wordsOf(table).filter((word) => wordsOf(sheet).includes(word)).length);
  const best = tables.filter((_, at) => shared[at] === Math.max(...shared));
  return best.length === 1 ? best[0] : null;
}

/** The input is emptied each time, or the browser would take an edited file for no change. */
function picker(title, hint, listener) {
  const onchange = ({ target }) => {
    const files = [...target.files];
    target.value = "";
    if (files.length) listener(files);
  };
  return element("label", { className: "drop picker" },
    element("strong", {}, title), element("span", { className: "quiet" }, hint),
    element("input", { type: "file", multiple: true, onchange }));
}

async function formWith(files) {
  const body = new FormData();
  for (const [field, file] of files) {
    // A browser will not read a file that was saved again after it was chosen.
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error(`${file.name} has changed since you chose it, or is gone. Choose it again.`);
    });
    body.append(field, file);
  }
  return body;
}

// A file that misses the boxes must not replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.target.type === "file" || event.preventDefault());
}
