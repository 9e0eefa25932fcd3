import type { FileReport } from "../../../spec/report.js";
import { type NpyArray, npyRows, shapeOf, transposed } from "../../arrays/npy.js";
import type { ImportContext, InputFile } from "../../context.js";
import { type RelationKey, RelationWriter } from "../../graph/relation.js";
import { counted, quoted, refusal } from "../../refusals.js";
import { scanRows } from "../../tables/delimited.js";
import { RowLedger } from "../../tables/faults.js";
import { readIndex } from "../../tables/numbers.js";
import type { Fault, Row } from "../../tables/row.js";

/** Edges that a layout reads in its own way. It reports the rows that it does not `add` to the ledger. */
export interface EdgeSource {
  file: InputFile;
  each(add: (source: number, destination: number, line?: number) => void, ledger: RowLedger): void | Promise<void>;
}

/** A headerless CSV file, an array of shape (2, edges) or (edges, 2), or another source. */
export type EdgeList = InputFile | NpyArray | EdgeSource;

export async function readEdgeList(
  context: ImportContext,
  list: EdgeList,
  key: RelationKey,
  [sources, destinations]: number[],
): Promise<{ edges: RelationWriter; file: FileReport }> {
  const file = "file" in list ? list.file : list;
  const edges = new RelationWriter(context, file.name, key);
  const ledger = new RowLedger(context, file.name);
  const isNode = (value: number, nodes: number): boolean => value >= 0 && value < nodes && Number.isInteger(value);
  let index = 0;

  function leaveOut(edge: number, value: number, type: string, nodes: number, line?: number): void {
    const describe = (fix = ""): Fault => {
      const detail = `Edge ${edge} names node ${value}, but those of the type ${quoted(type)} are 0 to ${nodes - 1}.${fix}`;
      return { line, value: String(value), detail };
    };
    if (context.options.unknownNodes === "drop") ledger.skip(describe);
    else ledger.refuse("unknown-nodes", describe(' Correct the number of nodes, or set unknownNodes to "drop".'));
    edges.skip();
  }

  function add(source: number, destination: number, line?: number): void {
    if (!isNode(source, sources)) leaveOut(index, source, key.src, sources, line);
    else if (!isNode(destination, destinations)) leaveOut(index, destination, key.dst, destinations, line);
    else {
      edges.add(source, destination);
      ledger.keep();
    }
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

  function addArray(array: NpyArray): void {
    if (array.shape.length !== 2 || !array.shape.includes(2)) {
      const detail = `Its shape is ${shapeOf(array)}. Save the edges with shape (2, edges): sources, then destinations.`;
      throw refusal("invalid-array", { file: file.name, detail });
    }
    for (const pairs of npyRows(array.shape[0] === 2 ? transposed(array) : array)) {
      for (let i = 0; i < pairs.length; i += 2) add(pairs[i], pairs[i + 1]);
    }
  }

  if ("shape" in list) addArray(list);
  else if ("each" in list) await list.each(add, ledger);
  else await scanRows(file, addRow);
  return { edges, file: ledger.close() };
}
