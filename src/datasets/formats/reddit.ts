// DGL's Reddit: reddit_graph.npz is a SciPy matrix, and reddit_data.npz has the nodes' arrays.
import path from "node:path";
import { SPLIT_CODES } from "../../engine/graph/data.js";
import { unpackArchive } from "../archives/unpack.js";
import { type NpyArray, openNpy, readNpy } from "../arrays/npy.js";
import { openScipy } from "../arrays/sparse.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { refusal } from "../refusals.js";
import type { Layout } from "./layout.js";
import { LABEL } from "./numbered/labels.js";
import { adjacencyEdges, FEATURES, importPlain } from "./numbered/plain.js";

/** By `node_types`. */
const CODE_OF_TYPE = [SPLIT_CODES.none, SPLIT_CODES.train, SPLIT_CODES.val, SPLIT_CODES.test];

async function importReddit(context: ImportContext, graph: InputFile, data: InputFile): Promise<ImportedGraph> {
  const adjacency = openScipy(await unpackArchive(graph, context.scratch));
  const edges = adjacencyEdges(adjacency);
  const count = adjacency.rows;
  const npz = await unpackArchive(data, context.scratch);
  const refuse = (fault: string): Error =>
    refusal("invalid-array", { file: data.name, detail: `${fault}. Use the file as DGL publishes it.` });
  const member = (name: string): NpyArray => {
    const file = npz.find(`${name}.npy`);
    if (file) return openNpy(file);
    throw refuse(`It has no array "${name}"`);
  };
  const types = readNpy(member("node_types"));
  if (types.length !== count || types.some((type) => CODE_OF_TYPE[type] === undefined)) {
    throw refuse(`"node_types" must be 0, 1, 2 or 3 for each of ${count} nodes`);
  }
  const features = [
    { name: FEATURES, array: member("feature") },
    // Classes, whatever their dtype.
    { name: LABEL, array: { ...member("label"), isFloat: false } },
  ];
  return importPlain(context, { count, features, split: Uint8Array.from(types, (type) => CODE_OF_TYPE[type]) }, edges);
}

export const reddit: Layout = (archive) => {
  const graph = archive.marker(/^reddit.*_graph\.npz$/);
  if (!graph) return undefined;
  // reddit_self_loop_graph.npz lies beside reddit_data.npz.
  const data = path.posix.basename(graph.name).replace(/(self_loop_)?graph\.npz$/, "data.npz");
  return (context) => importReddit(context, graph, archive.beside(graph, data));
};
