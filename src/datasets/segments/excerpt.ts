// Writes some rows of a base as a dataset of their own, which an addition's import then takes for its base.
import fs from "node:fs";
import path from "node:path";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import type { DatasetReport } from "../../spec/report.js";
import { totalWidth } from "../../spec/sums.js";
import { REPORT_FILE } from "../base/base.js";
import { MatrixWriter } from "../columns/matrix.js";
import { openArray, openElements } from "../store/array-files.js";
import { Draft } from "../store/draft.js";
import {
  MANIFEST_FILE,
  type Manifest,
  type StoredCategory,
  type StoredColumns,
  type StoredGraph,
  type StoredStrings,
  WHOLE_FORMAT,
} from "../store/manifest.js";
import { pickedRowReader } from "../store/number-rows.js";
import { readStrings, stringReader } from "../store/open.js";
import { sampledRows } from "../store/sampled-rows.js";
import { StringTable, storeIds } from "../store/string-table.js";
import type { Picked } from "./selection.js";

/** A category keeps this many of its values beside those of its rows, since they decide how new cells are read. */
const KEPT_VALUES = 256;

const placesOf = (rows: number[]): Map<number, number> => new Map(rows.map((row, place) => [row, place]));

function pick(draft: Draft, array: ArrayFile, rows: number[], change = (value: number): number => value): ArrayFile {
  const elements = openElements(array);
  const writer = draft.writer("picked", elements.type);
  for (const row of rows) writer.push(change(elements.at(row)));
  return writer.finish();
}

function writeStrings(draft: Draft, texts: string[]): StoredStrings {
  const offsets = new Float64Array(texts.length + 1);
  for (const [i, text] of texts.entries()) offsets[i + 1] = offsets[i] + Buffer.byteLength(text);
  return {
    bytes: draft.write<Uint8Array>("bytes", Uint8Array, Buffer.from(texts.join(""))),
    offsets: draft.write<Float64Array>("offsets", Float64Array, offsets),
  };
}

function pickCategory(draft: Draft, category: StoredCategory, rows: number[]): StoredCategory {
  const stored = openElements(category.codes);
  const used = new Set([
    ...sampledRows(category.values.offsets.length - 1, KEPT_VALUES),
    ...rows.map((row) => stored.at(row)),
  ]);
  const codes = [...used].filter((code) => code >= 0).sort((a, b) => a - b);
  const places = placesOf(codes);
  return {
    ...category,
    values: writeStrings(draft, codes.map(stringReader(category.values))),
    codes: pick(draft, category.codes, rows, (code) => places.get(code) ?? -1),
  };
}

function pickColumns(
  draft: Draft,
  { numbers, categories, times, exact }: StoredColumns,
  rows: number[],
): StoredColumns {
  return {
    numbers: numbers.map((block) => {
      const writer = new MatrixWriter(draft, totalWidth(block.columns), block.matrix.layout);
      const read = pickedRowReader(block);
      for (const row of rows) writer.add(read(row));
      return { columns: block.columns, matrix: writer.finish() };
    }),
    categories: categories.map((category) => pickCategory(draft, category, rows)),
    times: times?.map(({ name, values }) => ({ name, values: pick(draft, values, rows) })),
    exact: exact?.map(({ name, values }) => ({ name, values: pick(draft, values, rows) })),
  };
}

function pickGraph(draft: Draft, base: StoredGraph, picked: Picked): StoredGraph {
  const places = new Map(base.nodeTypes.map(({ name }, t) => [name, placesOf(picked.nodes[t])]));
  const placeIn = (type: string, row: number): number => places.get(type)?.get(row) as number;
  const nodeTypes = base.nodeTypes.map((nodes, t) => {
    const { name, split, labels } = nodes;
    const rows = picked.nodes[t];
    const ids = new StringTable();
    for (const id of nodes.ids ? rows.map(stringReader(nodes.ids)) : [])
      ids.intern(Buffer.from(id), 0, Buffer.byteLength(id));
    const examples = picked.labels[t];
    return {
      ...nodes,
      ...pickColumns(draft, nodes, rows),
      count: rows.length,
      split: split && pick(draft, split, rows),
      ids: nodes.ids && storeIds(draft, ids),
      labels: labels && {
        ...labels,
        ...pickColumns(draft, labels, examples),
        count: examples.length,
        nodes: pick(draft, labels.nodes, examples, (row) => placeIn(name, row)),
        split: labels.split && pick(draft, labels.split, examples),
      },
    };
  });
  const relations = base.relations.map((relation, r) => {
    const { src, dst, listed, dangling } = relation;
    const edges = picked.edges[r].map(({ place }) => place);
    const offsets = new Float64Array((places.get(dst)?.size ?? 0) + 1);
    for (const { destination } of picked.edges[r]) offsets[placeIn(dst, destination) + 1]++;
    for (let v = 1; v < offsets.length; v++) offsets[v] += offsets[v - 1];
    return {
      ...relation,
      ...pickColumns(draft, relation, edges),
      count: edges.length,
      offsets: draft.write<Float64Array>("offsets", Float64Array, offsets),
      sources: pick(draft, relation.sources, edges, (row) => placeIn(src, row)),
      listed: listed && pick(draft, listed, edges),
      dangling: dangling && {
        rows: draft.write<Int32Array>(
          "rows",
          Int32Array,
          openArray<Int32Array>(dangling.rows, Int32Array).map((row) => placeIn(src, row)),
        ),
        keys: writeStrings(draft, readStrings(dangling.keys)),
      },
    };
  });
  return { nodeTypes, relations };
}

/** `folder` is then as `holdBase` leaves one. The nodes keep their order, and their columns the base's reports. */
export function writeExcerpt(folder: string, base: StoredGraph, report: DatasetReport, picked: Picked): StoredGraph {
  const graph = pickGraph(new Draft(folder), base, picked);
  const manifest: Manifest = { format: WHOLE_FORMAT, ...graph, checksums: {} };
  const nodeTypes = report.nodeTypes.map((nodes, t) => ({ ...nodes, count: picked.nodes[t].length }));
  fs.writeFileSync(path.join(folder, MANIFEST_FILE), JSON.stringify(manifest));
  fs.writeFileSync(path.join(folder, REPORT_FILE), JSON.stringify({ ...report, nodeTypes }));
  return graph;
}
