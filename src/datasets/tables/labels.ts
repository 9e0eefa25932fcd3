// A table of labels. With a time, each row is an example. Without one, its columns join those of the nodes.
import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { FileReport } from "../../spec/report.js";
import { type ImportContext, joinColumns } from "../context.js";
import type { ImportedNodes } from "../graph/assemble.js";
import { counted, quoted, refusal } from "../refusals.js";
import { openArray } from "../store/array-files.js";
import { StringTable } from "../store/string-table.js";
import type { EdgeEnd } from "./edges.js";
import { RowLedger } from "./faults.js";
import { labelWarnings } from "./lookalikes.js";
import { eachNodeRow, type NodeRows } from "./node-rows.js";
import type { TablePart } from "./parts.js";
import type { NodeLayout } from "./roles.js";
import type { Fault, Row } from "./row.js";
import { rowWriter } from "./sources/source.js";
import { surveyColumns } from "./survey.js";
import { ValueWriter } from "./values.js";

interface Examples {
  add(row: Row, node: number, split: number): void;
  /** The nodes with these labels, once their count is final. */
  attach(nodes: ImportedNodes, label?: string): ImportedNodes;
}

export interface LabelsFile {
  file: FileReport;
  /** The nodes from this row on are ones that it created. */
  createdFrom: number;
  attach(nodes: ImportedNodes): ImportedNodes;
}

function timedExamples({ draft }: ImportContext, { table, values, ledger }: NodeRows, time: string): Examples {
  const owners = draft.writer<Int32Array>("label-nodes", Int32Array);
  const splits = draft.writer<Uint8Array>("split", Uint8Array);
  return {
    add(row, node, split) {
      owners.push(node);
      splits.push(split);
      values.add(row);
      ledger.keep();
    },
    attach(nodes, label) {
      if (nodes.labels) {
        const detail = `The type ${quoted(nodes.name)} has two tables of labels with times. Put their rows in one.`;
        throw refusal("invalid-parts", { file: table.file.name, detail });
      }
      const labels = { nodes: owners.finish(), columns: values.finish(), time, label, split: splits.finish() };
      return { ...nodes, labels };
    },
  };
}

function untimedExamples({ draft, warnings }: ImportContext, rows: NodeRows, part: string): Examples {
  const { table, layout, values, ledger } = rows;
  const file = table.file.name;
  const setTime = `name the column of the rows' times in options.${part}.time`;
  // Rows wait here until they can be stored in the nodes' order. Each distinct one is held once: [split, ...cells].
  const distinct = new StringTable();
  const contents: number[] = [];
  const lines: number[] = [];

  function add(row: Row, node: number, split: number): void {
    const { line } = row;
    const bytes = Buffer.from(JSON.stringify([split, ...layout.values.map(({ cell }) => row.text(cell).trim())]));
    const content = distinct.intern(bytes, 0, bytes.length);
    contents[node] ??= content;
    lines[node] ??= line;
    if (contents[node] === content) {
      ledger.keep();
      return;
    }
    const cell = { column: table.names[layout.id], value: row.text(layout.id) };
    const differs = (other: number): string =>
      `${quoted(cell.value)} has other cells on line ${other}. Keep one row for it, or ${setTime}.`;
    ledger.invalid(
      { line, ...cell, detail: differs(lines[node]) },
      { line: lines[node], ...cell, detail: differs(line) },
    );
  }

  function attach(nodes: ImportedNodes, label?: string): ImportedNodes {
    const taken = new Set(nodes.columns.report.map(({ name }) => name));
    const column = layout.values.find(({ name }) => taken.has(name))?.name;
    if (column !== undefined) {
      const detail = `The nodes have a column ${quoted(column)} too. Keep it in one table, or ${setTime}.`;
      throw refusal("invalid-header", { file, line: table.headerLine, column, detail });
    }
    const splits = nodes.split ? openArray<Uint8Array>(nodes.split, Uint8Array).slice() : new Uint8Array(nodes.count);
    const write = rowWriter();
    const cells = table.names.map(() => "");
    let moved = 0;
    for (let node = 0; node < nodes.count; node++) {
      if (contents[node] === undefined) {
        values.addBlankRow();
        continue;
      }
      const [split, ...texts]: [number, ...string[]] = JSON.parse(distinct.text(contents[node]));
      for (const [i, { cell }] of layout.values.entries()) cells[cell] = texts[i];
      const row = write(lines[node], cells);
      values.read(row);
      values.add(row);
      if (split === SPLIT_CODES.none) continue;
      if (splits[node] !== SPLIT_CODES.none && splits[node] !== split) moved++;
      splits[node] = split;
    }
    if (moved > 0) warnings.push(`${file} changed the split of ${counted(moved, "node")}.`);
    return {
      ...nodes,
      columns: joinColumns([nodes.columns, values.finish()]),
      label: label ?? nodes.label,
      split: draft.write<Uint8Array>("split", Uint8Array, splits),
    };
  }

  return { add, attach };
}

/** Edges have been read. As with theirs, an id of a type without a table of nodes becomes a node. */
export async function readLabels(
  context: ImportContext,
  { table, part }: TablePart,
  layout: NodeLayout,
  { ids, nodesFile, find }: EdgeEnd & { find?(row: Row): number },
): Promise<LabelsFile> {
  const { options, warnings } = context;
  const { names } = table;
  const file = table.file.name;
  const survey = await surveyColumns(context, table, layout.values);
  const time = survey.times.find(({ role }) => role === "time")?.name;
  const hasSplit = layout.split !== undefined || layout.masks.length > 0;
  if (!hasSplit && layout.values.every(({ name }) => name === time)) {
    const detail = 'There is nothing to predict. Add a column such as "label".';
    throw refusal("invalid-header", { file, line: table.headerLine, detail });
  }
  const values = new ValueWriter(context, survey);
  const ledger = new RowLedger(context, file);
  const rows = { table, layout, survey, values, ledger };
  const examples = time === undefined ? untimedExamples(context, rows, part) : timedExamples(context, rows, time);
  const policy = options.unknownNodes ?? (nodesFile === undefined ? "create" : "reject");
  const known = ids.count;
  let meetsKnown = known === 0;

  function unknownId(row: Row, fix = ""): Fault {
    const value = row.text(layout.id);
    const detail = `${quoted(value)} is not in ${nodesFile ?? "any edge"}.${fix}`;
    return { line: row.line, column: names[layout.id], value, detail };
  }

  await eachNodeRow(rows, (row, split) => {
    const node =
      find?.(row) ??
      ids[policy === "create" ? "intern" : "find"](row.bytes, row.starts[layout.id], row.ends[layout.id]);
    if (node >= 0) {
      meetsKnown ||= node < known;
      examples.add(row, node, split);
    } else if (policy === "drop") ledger.skip(() => unknownId(row));
    else
      ledger.refuse(
        "unknown-nodes",
        unknownId(row, ` Add it, or set unknownNodes to "drop"${find ? "" : ' or "create"'}.`),
      );
  });
  const report = ledger.close(table);
  if (report.read === 0)
    throw refusal("empty-dataset", { file, detail: "There are no labels. Add rows under the header." });
  if (report.kept === 0 || (!meetsKnown && !options.unknownNodes)) {
    const example = known > 0 ? `, such as ${quoted(ids.text(0))}` : "";
    const detail = `No row that can be read names a node of the graph${example}. Write the ids alike, or name their column in options.${part}.id.`;
    throw refusal("unknown-nodes", { file, column: names[layout.id], detail });
  }
  if (nodesFile === undefined && known > 0 && ids.count > known) {
    warnings.push(
      `Created ${counted(ids.count - known, "node")} that only ${file} names, such as ${quoted(ids.text(known))}.`,
    );
  }

  function attach(nodes: ImportedNodes): ImportedNodes {
    const label = layout.label === undefined ? undefined : names[layout.label];
    const labelled = examples.attach(nodes, label);
    if (label !== undefined) warnings.push(...labelWarnings(file, label, values.valuesOf(label)));
    return labelled;
  }

  return { file: report, createdFrom: known, attach };
}
