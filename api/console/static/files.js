// The one form for files: those of a study, and those of new samples.

import { ask } from "./api.js";
import { button, element, keepingFocus, options } from "./dom.js";

const PARTS = { data: "Measurements", sheet: "Sample sheet" };
const SETS = { sets: "Sets, such as pathways" };
const isGmt = ({ name }) => /\.gmt(\.\w+)?$/i.test(name);
const IN_WORKBOOK = { ...PARTS, both: "Both, on two worksheets" };
// A larger file is not sent twice just to learn that it is no sheet.
const LARGEST_SHEET_BYTES = 32e6;
let nForms = 0;

/** `onChange` is told whether the files are others than before, and not just changed or added to. */
export function filesForm(hint, onChange) {
  // Each file with its part, which is null until the service or the user has said.
  let entries = [];
  const prefix = `files ${++nForms}`, list = element("ul", { className: "files" });
  const first = picker("Data files", hint, (files) => take(files, files.length > 1 || !find(files[0])));
  const further = picker("Add a file", "A sample sheet, another omics, or pathways as GMT", (files) => take(files, false));
  const find = ({ name }) => entries.find(({ file }) => file.name === name);
  const having = (part) => entries.filter((entry) => [part, "both"].includes(entry.part)).map(({ file }) => file);

  function take(files, areNew) {
    const replaced = areNew ? [] : files.filter(find);
    for (const file of replaced) find(file).file = file;
    const added = files.filter((file) => !replaced.includes(file)).map((file) => ({ file }));
    change([...(areNew ? [] : entries), ...added], areNew);
  }

  function change(next, areNew = !next.length) {
    entries = next.map(({ file, part, isChosen }) => (isChosen ? { file, part, isChosen } : { file, part: isGmt(file) ? "sets" : null }));
    draw();
    onChange(areNew);
  }

  function choose(entry, part) {
    const other = (each) => (part === "data" || isGmt(each.file) ? each.part : "data");
    change(entries.map((each) => ({ ...each, part: each === entry ? part : other(each), isChosen: true })));
  }

  function draw() {
    further.hidden = !entries.length;
    keepingFocus(() => list.replaceChildren(...entries.map((entry, at) => {
      const id = `${prefix} ${at}`, { name } = entry.file;
      const parts = isGmt(entry.file) ? SETS : /\.(xls[xmb]?|ods)$/i.test(name) ? IN_WORKBOOK : PARTS;
      const remove = button("Remove", () => {
        first.control.focus();
        change(entries.filter((each) => each !== entry));
      }, "link");
      remove.ariaLabel = `Remove ${name}`;
      const onchange = ({ target }) => choose(entry, target.value);
      return element("li", { className: "role" },
        element("label", { htmlFor: id }, name),
        element("select", { id, onchange, disabled: !entry.part }, options(entry.part ? parts : { "": "…" }, entry.part)),
        remove);
    })));
  }

  /** The service tells a sheet by what it holds. */
  async function settleParts(own) {
    const open = own.filter(({ part }) => !part), small = open.filter(({ file }) => file.size <= LARGEST_SHEET_BYTES);
    let sheet;
    if (own.length - having("sets").length > 1 && small.length && !having("sheet").length) {
      const body = await formWith(small.map(({ file }) => ["files", file]));
      sheet = small[(await ask("console/sheet", { method: "POST", body })).sheet];
    }
    for (const entry of open) entry.part = entry === sheet ? "sheet" : "data";
    if (open.length) draw();
  }

  draw();
  return {
    element: element("div", {}, element("div", { className: "drops" }, first, further), list),
    names: () => entries.map(({ file }) => file.name),
    nTables: () => having("data").length,
    clear: () => change([]),
    /** The request's body: the files, each in the field of its part, and then `fields`. */
    async body(fields) {
      await settleParts(entries);
      const [file, ...blocks] = having("data");
      if (!file) throw new Error(`There is only ${having("sheet").length ? "a sample sheet" : "a file of sets"}. Add the file of measurements.`);
      const body = await formWith([
        ["file", file], ...blocks.map((each) => ["blocks", each]), ...having("sheet").map((each) => ["annotations", each]),
        ...having("sets").map((each) => ["sets", each]),
      ]);
      for (const field of fields) body.append(...field);
      return body;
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
