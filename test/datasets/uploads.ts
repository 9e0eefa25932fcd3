// Imports files made in a test, and reads the stored dataset back as plain values.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect } from "vitest";
import { type DatasetFile, type DatasetSource, type ImportResult, importDataset } from "../../src/datasets/import.js";
import { type NodeIds, openDataset } from "../../src/datasets/store/open.js";
import type { CategoryColumn, GraphData, NodeSet, NumberBlock, Relation } from "../../src/engine/graph/data.js";
import { viewArray } from "../../src/engine/storage/arrays.js";
import type { DatasetOptions } from "../../src/spec/dataset-options.js";
import { Problem } from "../../src/spec/problem.js";

export type Parts = Partial<Record<DatasetFile["part"], string | Buffer>>;

export interface Imported extends ImportResult {
  folder: string;
  nodes: NodeSet;
  relation: Relation;
  ids: NodeIds;
  graph: GraphData;
  idsOfType(nodeType: string): NodeIds;
}

const root = process.env.TEST_SCRATCH ?? os.tmpdir();

export const newFolder = (): string => fs.mkdtempSync(path.join(root, "case-"));

/** Lines separated by " / ", as a file's text. */
export const lines = (text: string): string => `${text.replaceAll(" / ", "\n")}\n`;

export function saved(name: string, content: string | Buffer): { name: string; path: string } {
  const file = path.join(newFolder(), "upload");
  fs.writeFileSync(file, content);
  return { name, path: file };
}

export function sourceOf(parts: Parts, options: DatasetOptions = {}): DatasetSource {
  const files = Object.entries(parts).map(([part, content = ""]) => ({
    part: part as DatasetFile["part"],
    ...saved(part === "archive" ? "archive" : `${part}.csv`, content),
  }));
  return { files, options };
}

export async function importSource(source: DatasetSource): Promise<Imported> {
  const home = newFolder();
  const folder = path.join(home, "dataset");
  const result = await importDataset(source, folder, home);
  expect(fs.readdirSync(home)).toEqual(["dataset"]);
  const { graph, ids } = openDataset(folder);
  return {
    ...result,
    folder,
    graph,
    idsOfType: ids,
    nodes: graph.nodeTypes[0],
    relation: graph.relations[0],
    ids: ids(graph.nodeTypes[0].name),
  };
}

export const imported = (parts: Parts, options?: DatasetOptions): Promise<Imported> =>
  importSource(sourceOf(parts, options));

/** The Problem that an import throws, having checked that it leaves nothing behind. */
export async function refused(parts: Parts, options?: DatasetOptions): Promise<Problem> {
  const home = newFolder();
  const outcome = await importDataset(sourceOf(parts, options), path.join(home, "dataset"), home).catch((e) => e);
  expect(outcome).toBeInstanceOf(Problem);
  expect(fs.readdirSync(home)).toEqual([]);
  return outcome;
}

export const idsOf = ({ nodes, ids }: Imported): string[] => Array.from({ length: nodes.count }, (_, v) => ids.idOf(v));

/** "src>dst" for each edge, in stored order. */
export function edgesOf({ graph, idsOfType }: Imported, index = 0): string[] {
  const relation = graph.relations[index];
  const [from, to] = [idsOfType(relation.src), idsOfType(relation.dst)];
  const offsets = viewArray(relation.offsets, Float64Array);
  const sources = viewArray(relation.sources, Int32Array);
  return [...offsets.subarray(1)].flatMap((end, v) =>
    [...sources.subarray(offsets[v], end)].map((u) => `${from.idOf(u)}>${to.idOf(v)}`),
  );
}

export const cellsOf = ({ values, codes }: CategoryColumn): (string | null)[] =>
  [...viewArray(codes, Int32Array)].map((code) => (code < 0 ? null : values[code]));

export const splitOf = ({ nodes }: Imported): number[] => (nodes.split ? [...viewArray(nodes.split, Uint8Array)] : []);

export function rowsOf({ columns, matrix }: NumberBlock): number[][] {
  const width = columns.reduce((sum, column) => sum + column.width, 0);
  const values = viewArray(matrix.values, Float32Array);
  if (matrix.layout === "dense") {
    return Array.from({ length: values.length / width }, (_, r) => [...values.subarray(r * width, (r + 1) * width)]);
  }
  const offsets = viewArray(matrix.offsets, Float64Array);
  const indices = viewArray(matrix.indices, Int32Array);
  return [...offsets.subarray(1)].map((end, r) => {
    const row = new Array<number>(width).fill(0);
    for (let at = offsets[r]; at < end; at++) row[indices[at]] = values[at];
    return row;
  });
}
