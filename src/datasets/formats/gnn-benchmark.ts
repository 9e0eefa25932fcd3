// gnn-benchmark's npz: CSR matrices as adj_* and attr_*, labels, and perhaps the names of nodes and classes.
import type { Archive } from "../archives/archive.js";
import { openNpy, readNpy, readNpyStrings } from "../arrays/npy.js";
import { damagedMatrix, openSparse } from "../arrays/sparse.js";
import { importSparseColumn } from "../arrays/sparse-column.js";
import type { ImportContext, ImportedColumns, ImportedGraph } from "../context.js";
import { listed } from "../refusals.js";
import { StringTable, storeIds } from "../store/string-table.js";
import type { Layout } from "./layout.js";
import type { Feature } from "./numbered/graph.js";
import { importClasses, LABEL } from "./numbered/labels.js";
import { adjacencyEdges, adjacencyWeights, FEATURES, importPlain } from "./numbered/plain.js";

const prefixOf = (npz: Archive, stem: string): string | undefined =>
  [`${stem}_`, `${stem}_matrix.`].find((prefix) => npz.find(`${prefix}indptr.npy`));

async function importBenchmark(context: ImportContext, npz: Archive, prefix: string): Promise<ImportedGraph> {
  const { draft, warnings } = context;
  const adjacency = openSparse(npz, prefix, "csr");
  const edges = adjacencyEdges(adjacency);
  const count = adjacency.rows;
  const used = [prefix];
  const namesIn = (member: string, fits: (names: string[]) => boolean): string[] | undefined => {
    const file = npz.find(member);
    const names = file && readNpyStrings(file);
    if (!names || names.includes("") || new Set(names).size < names.length || !fits(names)) return undefined;
    used.push(member);
    return names;
  };

  const [stored, features]: [ImportedColumns[], Feature[]] = [[], []];
  for (const [name, stem, member] of [
    [FEATURES, "attr", "attr_matrix.npy"],
    [LABEL, "labels", "labels.npy"],
  ]) {
    const sparse = prefixOf(npz, stem);
    const dense = npz.find(member);
    used.push(sparse ?? member);
    if (sparse) {
      const matrix = openSparse(npz, sparse, "csr");
      if (matrix.rows !== count) throw damagedMatrix(npz.file, `"${stem}" has ${matrix.rows} rows for ${count} nodes`);
      stored.push(importSparseColumn(draft, name, matrix));
    } else if (dense) {
      const array = openNpy(dense);
      const classes = name === LABEL && !array.isFloat && String(array.shape) === String(count) && readNpy(array);
      const fits = (names: string[]): boolean => classes !== false && classes.every((label) => label < names.length);
      if (classes) stored.push(importClasses(draft, name, classes, namesIn("class_names.npy", fits)));
      else features.push({ name, array });
    }
  }

  const table = new StringTable();
  for (const name of namesIn("node_names.npy", (names) => names.length === count) ?? []) {
    table.intern(Buffer.from(name), 0, Buffer.byteLength(name));
  }
  const left = npz.names().filter((name) => !used.some((start) => name.startsWith(start)));
  if (left.length > 0) {
    warnings.push(
      `${npz.file.name}: left out ${listed(left)}. Names must be distinct plain strings; pickles are never loaded.`,
    );
  }
  const ids = table.count === count ? storeIds(draft, table) : undefined;
  return importPlain(context, { count, stored, features, ids }, edges, adjacencyWeights(adjacency));
}

export const gnnBenchmark: Layout = (npz) => {
  const prefix = prefixOf(npz, "adj");
  return prefix === undefined ? undefined : (context) => importBenchmark(context, npz, prefix);
};
