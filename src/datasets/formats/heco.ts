// HeCo's typed graphs. A type is a letter: pa.txt lists (p, a) pairs, and p_feat.npz has the features of p.
import path from "node:path";
import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { Archive } from "../archives/archive.js";
import { unpackArchive } from "../archives/unpack.js";
import { openNpy } from "../arrays/npy.js";
import { openScipy } from "../arrays/sparse.js";
import { importSparseColumn } from "../arrays/sparse-column.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { checkNodeCount } from "../graph/assemble.js";
import { refusal } from "../refusals.js";
import { scanRows } from "../tables/delimited.js";
import { readIndex } from "../tables/numbers.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { importNumbered, type NumberedNodes, type NumberedRelation } from "./numbered/graph.js";
import { LABEL } from "./numbered/labels.js";
import { FEATURES } from "./numbered/plain.js";

const PAIRS = /^[a-z]{2}\.txt(\.gz)?$/;

async function importHeco(context: ImportContext, archive: Archive, train: InputFile): Promise<ImportedGraph> {
  const read = archive.matching(PAIRS);
  const counts = new Map<string, number>();
  const relations: NumberedRelation[] = [];
  for (const list of read) {
    const [src, dst] = path.posix.basename(list.name);
    relations.push({ src, name: src + dst, dst, list, features: [] });
    await scanRows(list, (row) => {
      for (const [cell, type] of [src, dst].entries()) {
        counts.set(type, Math.max(counts.get(type) ?? 0, Math.floor(readIndex(row, cell)) + 1 || 0));
      }
    });
  }
  const nodeTypes: NumberedNodes[] = [];
  for (const [name, count] of counts) {
    const file = archive.marker(new RegExp(`^${name}_feat\\.npz$`));
    const matrix = file && openScipy(await unpackArchive(file, context.scratch), ["csr"]);
    checkNodeCount([{ count: matrix?.rows ?? count }], file?.name);
    const stored = matrix && [importSparseColumn(context.draft, FEATURES, matrix)];
    nodeTypes.push({ name, count: matrix?.rows ?? count, stored, features: [], sets: [] });
    if (file) read.push(file);
  }

  const labels = openNpy(archive.beside(train, "labels.npy"));
  const [labelled, other] = nodeTypes.filter(({ count }) => count === labels.shape[0]);
  if (!labelled || other) {
    const detail = `Its ${labels.shape[0]} labels must be as many as the nodes of exactly one type. Send the graph as tables.`;
    throw refusal("invalid-array", { file: labels.file.name, detail });
  }
  // Classes, though they are saved as floats.
  labelled.features.push({ name: LABEL, array: { ...labels, isFloat: false } });
  labelled.sets = (["train", "val", "test"] as const).map((set) => ({
    code: SPLIT_CODES[set],
    seeds: openNpy(archive.beside(train, `${set}_20.npy`)),
  }));
  warnOfUnread(context, archive, [...read, labels.file, ...labelled.sets.map(({ seeds }) => seeds.file)]);
  return importNumbered(context, { file: archive.file.name, nodeTypes, relations });
}

export const heco: Layout = (archive) => {
  const train = archive.matching(PAIRS).length > 0 ? archive.marker(/^train_20\.npy$/) : undefined;
  return train && ((context) => importHeco(context, archive, train));
};
