import type { FileReport } from "../../../spec/report.js";
import { npyRows, shapeOf, transposed } from "../../arrays/npy.js";
import type { ImportContext } from "../../context.js";
import { RelationWriter } from "../../graph/relation.js";
import { counted, refusal } from "../../refusals.js";
import { scanRows } from "../../tables/delimited.js";
import { type Fault, RowLedger } from "../../tables/faults.js";
import { relationOf } from "../../tables/parts.js";
import type { Row } from "../../tables/scanner.js";
import type { Location, OnDiskDataset } from "./metadata.js";

/** A cell of digits, perhaps written as a float; NaN for anything else. */
function readIndex(row: Row, cell: number): number {
  const { bytes, starts, ends } = row;
  let value = 0;
  for (let at = starts[cell]; at < ends[cell]; at++) {
    const digit = bytes[at] - 0x30;
    if (digit < 0 || digit > 9) return row.isBlank(cell) ? Number.NaN : Number(row.text(cell));
    value = value * 10 + digit;
  }
  return starts[cell] === ends[cell] ? Number.NaN : value;
}

/** Reads the edge list: a headerless CSV file, or an array of shape (2, edges) or (edges, 2). */
export async function readEdgeList(
  context: ImportContext,
  dataset: OnDiskDataset,
  location: Location,
  nodes: number,
): Promise<{ edges: RelationWriter; file: FileReport }> {
  const file = dataset.locate(location);
  const edges = new RelationWriter(context, file.name, relationOf("edges"));
  const ledger = new RowLedger(context, file.name);
  const isNode = (value: number): boolean => value >= 0 && value < nodes && Number.isInteger(value);
  let index = 0;

  function leaveOut(edge: number, value: number, line?: number): void {
    const describe = (fix = ""): Fault => {
      const detail = `Edge ${edge} names node ${value}, but the nodes are 0 to ${nodes - 1}.${fix}`;
      return { line, value: String(value), detail };
    };
    if (context.options.unknownNodes === "drop") ledger.skip(describe);
    else ledger.refuse("unknown-nodes", describe(' Correct graph.nodes, or set unknownNodes to "drop".'));
    edges.skip();
  }

  function add(source: number, destination: number, line?: number): void {
    if (isNode(source) && isNode(destination)) {
      edges.add(source, destination);
      ledger.keep();
    } else leaveOut(index, isNode(source) ? destination : source, line);
    index++;
  }

  function addRow(row: Row): void {
    const source = readIndex(row, 0);
    const destination = row.count === 2 ? readIndex(row, 1) : Number.NaN;
    if (Number.isNaN(source + destination)) {
      const detail = `Expected two node numbers and no header, and found ${counted(row.count, "cell")}.`;
      ledger.invalid({ line: row.line, value: row.texts().join(","), detail });
      edges.skip();
      index++;
    } else add(source, destination, row.line);
  }

  if (location.format === "csv") await scanRows(file, addRow);
  else {
    const array = dataset.array(location);
    if (array.shape.length !== 2 || !array.shape.includes(2)) {
      const detail = `Its shape is ${shapeOf(array)}. Save the edges with shape (2, edges): sources, then destinations.`;
      throw refusal("invalid-array", { file: file.name, detail });
    }
    for (const pairs of npyRows(array.shape[0] === 2 ? transposed(array) : array)) {
      for (let i = 0; i < pairs.length; i += 2) add(pairs[i], pairs[i + 1]);
    }
  }
  return { edges, file: ledger.close() };
}
