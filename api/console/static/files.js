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
  const together = element("select", {}, options(TOGETHER));
  let isTogetherChosen = false;
  together.onchange = () => {
    isTogetherChosen = true;
    change(entries.map(({ file, part }) => ({ file, part })));
  };
  const question = element("label", { className: "heading together" }, "These tables are", together);
  const names = () => entries.map(({ file }) => file.name);
  const having = (part) => entries.filter((entry) => entry.part === part || (entry.part === "both" && part in PARTS));

  function titleOf(entry) {
    const { name } = entry.file, alike = entries.filter(({ file }) => file.name === name);
    return alike.length > 1 ? `${name} (${alike.indexOf(entry) + 1})` : name;
  }

  function take(files, otherwise) {
    const isAgain = files.every(({ name }) => [...names(), ...storedNames].includes(name));
    if (!isAgain && otherwise === "new") entries = having("feature_map");
    const added = [], earlier = isAgain ? [...entries] : [];
    for (const file of files) {
      // Several files may have one name, and each takes the place of only one.
      const at = earlier.findIndex((each) => each.file.name === file.name);
      if (at >= 0) earlier.splice(at, 1)[0].file = file;
      else added.push({ file, part: /\.gmt(\.\w+)?$/i.test(file.name) ? "sets" : null });
    }
    change([...entries, ...added], isAgain ? "again" : otherwise);
  }

  function change(next, what = next.length ? "changed" : "new") {
    [entries, storedNames] = [next, []];
    for (const entry of entries) if (!entry.isChosen && !(entry.part in FIXED)) entry.part = null;
    if (what === "new") [together.value, isTogetherChosen] = ["", false];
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
      ...tables.map((each) => [entries.indexOf(each), `Sample sheet of ${titleOf(each)}`]),
    ];
  }

  function draw() {
    further.hidden = !entries.length;
    question.hidden = !isStudy || (having("data").length < 2 && !together.value);
    keepingFocus(() => list.replaceChildren(...entries.map((entry, at) => {
      const id = `${prefix} ${at}`, name = titleOf(entry);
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

  /** The service tells a sheet by what it holds, and among cohorts finds each sheet's table by the ids. */
  async function settleParts() {
    const own = entries, loose = own.filter(({ part }) => !(part in FIXED)), open = loose.filter(({ part }) => !part);
    if (!open.length) return;
    const asked = async (route, some) => {
      const sent = some.map(({ file }) => ["files", file.size <= LARGEST_SHEET_BYTES ? file : new File([], file.name)]);
      return ask(`console/${route}`, { method: "POST", body: await formWith(sent) });
    };
    // Two cohorts with their sheets are four files.
    const mayBeCohorts = isStudy && open.length === loose.length && open.length >= 4;
    const paired = together.value || mayBeCohorts ? await asked("sheets", loose) : {};
    const areCohorts = together.value || (paired.are_cohorts && !isTogetherChosen);
    const tables = new Map(Object.entries(areCohorts ? paired.tables : {}).map(([sheet, table]) => [loose[sheet], loose[table]]));
    if (!areCohorts && loose.length > 1 && !having("sheet").length) tables.set(open[(await asked("sheet", open)).sheet]);
    if (own !== entries) throw new Error("The files have changed.");
    if (areCohorts) together.value = "cohorts";
    for (const entry of open) Object.assign(entry, { part: tables.has(entry) ? "sheet" : "data", table: tables.get(entry) });
    draw();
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
