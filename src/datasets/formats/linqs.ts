// LINQS: <name>.content has a paper's id, features and class, and <name>.cites a cited paper and a citing one.
import path from "node:path";
import { workingArray } from "../arrays/csv-array.js";
import { CategoryWriter } from "../columns/category.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { counted, quoted, refusal } from "../refusals.js";
import { StringTable, storeIds } from "../store/string-table.js";
import { scanRows } from "../tables/delimited.js";
import { RowLedger } from "../tables/faults.js";
import { NOT_NUMERIC, readNumber } from "../tables/numbers.js";
import type { Layout } from "./layout.js";
import type { EdgeSource } from "./numbered/edges.js";
import { LABEL } from "./numbered/labels.js";
import { FEATURES, importPlain } from "./numbered/plain.js";

function citations({ options }: ImportContext, file: InputFile, ids: StringTable, content: string): EdgeSource {
  const each: EdgeSource["each"] = (add, ledger) =>
    scanRows(file, (row) => {
      const { line, count, bytes, starts, ends } = row;
      if (count !== 2)
        return ledger.invalid({ line, detail: `The row has ${counted(count, "cell")}. Give it two ids.` });
      const [cited, citing] = [0, 1].map((cell) => ids.find(bytes, starts[cell], ends[cell]));
      if (cited >= 0 && citing >= 0) return add(citing, cited, line);
      const value = row.text(cited < 0 ? 0 : 1);
      const fault = { line, value, detail: `${quoted(value)} is not in ${content}.` };
      if (options.unknownNodes === "drop") ledger.skip(() => fault);
      else
        ledger.refuse("unknown-nodes", { ...fault, detail: `${fault.detail} Add it, or set unknownNodes to "drop".` });
    });
  return { file, each };
}

async function importLinqs(context: ImportContext, content: InputFile, cites: InputFile): Promise<ImportedGraph> {
  const { draft } = context;
  const [ids, classes, ledger] = [
    new StringTable(),
    new CategoryWriter(draft, LABEL),
    new RowLedger(context, content.name),
  ];
  const values = draft.writer<Float32Array>("parsed", Float32Array);
  let cells: Float64Array | undefined;
  await scanRows(content, (row) => {
    const { line, count, bytes, starts, ends } = row;
    const invalid = (detail: string): void => ledger.invalid({ line, detail });
    cells ??= new Float64Array(Math.max(count - 2, 1));
    if (count !== cells.length + 2) {
      return invalid(
        `The row has ${counted(count, "cell")}. Give it an id, ${counted(cells.length, "feature")} and a class.`,
      );
    }
    for (let i = 0; i < cells.length; i++) {
      cells[i] = readNumber(row, i + 1);
      if (cells[i] === NOT_NUMERIC) return invalid(`${quoted(row.text(i + 1))} is not a number. Correct it.`);
    }
    const next = ids.count;
    if (ids.intern(bytes, starts[0], ends[0]) < next)
      return invalid(`${quoted(row.text(0))} is repeated. Keep one row for it.`);
    values.append(cells);
    if (row.isBlank(count - 1)) classes.addBlank();
    else classes.add(bytes, starts[count - 1], ends[count - 1]);
    ledger.keep();
  });
  const rows = ledger.close();
  const { count } = ids;
  if (count === 0)
    throw refusal("empty-dataset", { file: content.name, detail: "It has no papers. Add a row for each." });
  const array = workingArray(
    { ...content, path: values.finish().file },
    Float32Array,
    [count, values.length / count],
    true,
  );
  const label = classes.finish();
  const stored = [{ stored: { numbers: [], categories: [label.stored] }, report: [label.report] }];
  const nodes = { count, features: [{ name: FEATURES, array }], stored, ids: storeIds(draft, ids) };
  const imported = await importPlain(context, nodes, citations(context, cites, ids, content.name));
  imported.report.files.unshift(rows);
  return imported;
}

export const linqs: Layout = (archive) => {
  const content = archive.marker(/\.content(\.gz)?$/);
  if (!content) return undefined;
  const cites = path.posix.basename(content.name).replace(/content(?=(\.gz)?$)/, "cites");
  return (context) => importLinqs(context, content, archive.beside(content, cites));
};
