// Planetoid's ind.<name>.<part> files. `allx` and `ally` are the first nodes; `test.index` places `tx` and `ty`.
import path from "node:path";
import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { Archive } from "../archives/archive.js";
import { readCsvArray } from "../arrays/csv-array.js";
import { readNpy } from "../arrays/npy.js";
import { Instance, readPickle } from "../arrays/pickle.js";
import { type PickledMatrix, readPickledMatrix, unexpected } from "../arrays/pickled-arrays.js";
import type { EntryVisitor } from "../arrays/sparse.js";
import { importSparseColumn } from "../arrays/sparse-column.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { checkNodeCount } from "../graph/assemble.js";
import type { Layout } from "./layout.js";
import type { EdgeSource } from "./numbered/edges.js";
import { importClasses, LABEL } from "./numbered/labels.js";
import { FEATURES, importPlain, undirected } from "./numbered/plain.js";

const VALIDATION_NODES = 500;

function readNeighbours(file: InputFile): EdgeSource & { nodes: number } {
  const graph = readPickle(file);
  const isList = (entry: unknown[]): entry is [number, number[]] =>
    Number.isInteger(entry[0]) && Array.isArray(entry[1]) && entry[1].every(Number.isInteger);
  const entries = graph instanceof Instance ? [...graph.items] : [];
  // A pickle can name one list many times, and so hold far more edges than bytes.
  const sharesLists = new Set(entries.map(([, list]) => list)).size < entries.length;
  if (entries.length === 0 || sharesLists || !entries.every(isList))
    throw unexpected(file, "a list of neighbours for each node");
  const each: EdgeSource["each"] = (add) => {
    for (const [node, neighbours] of entries) for (const neighbour of neighbours) add(node, neighbour);
  };
  return { file, each, nodes: entries.length };
}

async function importPlanetoid(context: ImportContext, archive: Archive, marker: InputFile): Promise<ImportedGraph> {
  const { draft } = context;
  const stem = path.posix.basename(marker.name).replace(/\.(allx|graph)$/, "");
  const part = (name: string): InputFile => archive.beside(marker, `${stem}.${name}`);
  const [allx, tx, ally, ty, y] = ["allx", "tx", "ally", "ty", "y"].map((name) => readPickledMatrix(part(name)));
  const tests = readNpy(await readCsvArray(draft, part("test.index"), "indices"));
  const testRows = new Map(Array.from(tests, (node, row) => [node, row]));
  if (testRows.size < tests.length || tests.some((node) => !Number.isInteger(node) || node < allx.rows)) {
    throw unexpected(part("test.index"), `distinct nodes from ${allx.rows} on`);
  }
  const shapes = [
    ["tx", tx, tests.length, allx.width],
    ["ally", ally, allx.rows, y.width],
    ["ty", ty, tests.length, y.width],
  ] as const;
  for (const [name, matrix, rows, width] of shapes) {
    if (matrix.rows !== rows || matrix.width !== width) throw unexpected(part(name), `a ${rows} × ${width} matrix`);
  }
  const edges = readNeighbours(part("graph"));
  const count = tests.reduce((most, node) => Math.max(most, node + 1), Math.max(allx.rows, edges.nodes));
  checkNodeCount([{ count }], marker.name);

  // A node in neither matrix has zeros, as in DGL and PyG, and no label.
  const stacked =
    (first: PickledMatrix, test: PickledMatrix) =>
    (visit: EntryVisitor): void => {
      for (let node = 0; node < count; node++) {
        const [matrix, row] = node < first.rows ? [first, node] : [test, testRows.get(node)];
        if (row !== undefined) matrix.row(row, (column, value) => visit(node, column, value));
      }
    };
  const features = { file: part("allx"), rows: count, width: allx.width, count: 0, entries: stacked(allx, tx) };
  features.entries(() => features.count++);
  const labels = new Float64Array(count).fill(-1);
  stacked(
    ally,
    ty,
  )((node, label) => {
    if (labels[node] >= 0) throw unexpected(part(node < ally.rows ? "ally" : "ty"), "one class for each node");
    labels[node] = label;
  });

  const split = new Uint8Array(count).fill(SPLIT_CODES.train, 0, y.rows);
  split.fill(SPLIT_CODES.val, y.rows, Math.min(y.rows + VALIDATION_NODES, allx.rows));
  for (const node of tests) split[node] = SPLIT_CODES.test;
  const stored = [importSparseColumn(draft, FEATURES, features), importClasses(draft, LABEL, labels)];
  return importPlain(undirected(context), { count, stored, split }, edges);
}

export const planetoid: Layout = (archive) => {
  const marker = archive.marker(/^ind\..+\.allx$/) ?? archive.marker(/^ind\..+\.graph$/);
  return marker && ((context) => importPlanetoid(context, archive, marker));
};
