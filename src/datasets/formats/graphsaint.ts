// GraphSAINT, as Flickr and Yelp come. adj_train.npz follows from the graph and the split, so it is not read.
import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { Archive } from "../archives/archive.js";
import { unpackArchive } from "../archives/unpack.js";
import { arrayOf } from "../arrays/csv-array.js";
import { readJsonObject } from "../arrays/json.js";
import { type NpyArray, openNpy } from "../arrays/npy.js";
import { openScipy } from "../arrays/sparse.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { quoted, refusal } from "../refusals.js";
import type { Draft } from "../store/draft.js";
import type { Layout } from "./layout.js";
import { checkLabelCount, LABEL } from "./numbered/labels.js";
import { adjacencyEdges, FEATURES, importPlain } from "./numbered/plain.js";

const ROLES = { tr: SPLIT_CODES.train, va: SPLIT_CODES.val, te: SPLIT_CODES.test };

const refuse = ({ name }: InputFile, detail: string): Error => refusal("invalid-metadata", { file: name, detail });

/** [nodes, 1] classes, or [nodes, labels] flags. NaN for a node that the file lacks. */
async function readLabels(draft: Draft, file: InputFile, count: number): Promise<NpyArray> {
  const entries = Object.entries(await readJsonObject(file));
  const width = Math.max([entries[0]?.[1]].flat().length, 1);
  checkLabelCount(file, count, width);
  const labels = new Float32Array(count * width).fill(Number.NaN);
  for (const [id, label] of entries) {
    const row = Array.isArray(label) ? label : [label];
    if (!/^\d+$/.test(id) || Number(id) >= count || row.length !== width || !row.every(Number.isSafeInteger)) {
      throw refuse(
        file,
        `The entry ${quoted(id)} must be a node from 0 to ${count - 1}, with a class or a list of flags as long as the others. Correct it.`,
      );
    }
    labels.set(row, Number(id) * width);
  }
  return arrayOf(draft, file, labels, width);
}

async function readRoles(file: InputFile, count: number): Promise<Uint8Array> {
  const roles = await readJsonObject(file);
  const split = new Uint8Array(count);
  for (const [key, code] of Object.entries(ROLES)) {
    const nodes = roles[key];
    if (!Array.isArray(nodes)) throw refuse(file, `It has no list "${key}". Give it "tr", "va" and "te".`);
    for (const node of nodes) {
      if (!Number.isInteger(node) || (split[node] !== SPLIT_CODES.none && split[node] !== code)) {
        throw refuse(
          file,
          `"${key}" lists ${typeof node === "object" && node ? "a nested value" : quoted(JSON.stringify(node))}. List nodes from 0 to ${count - 1}, each in one role.`,
        );
      }
      split[node] = code;
    }
  }
  return split;
}

async function importGraphSaint(context: ImportContext, archive: Archive, graph: InputFile): Promise<ImportedGraph> {
  const [feats, classes, roles] = ["feats.npy", "class_map.json", "role.json"].map((name) =>
    archive.beside(graph, name),
  );
  const adjacency = openScipy(await unpackArchive(graph, context.scratch));
  const edges = adjacencyEdges(adjacency);
  const count = adjacency.rows;
  const features = [
    { name: FEATURES, array: openNpy(feats) },
    { name: LABEL, array: await readLabels(context.draft, classes, count) },
  ];
  return importPlain(context, { count, features, split: await readRoles(roles, count) }, edges);
}

export const graphSaint: Layout = (archive) => {
  const graph = archive.marker(/^adj_full\.npz$/);
  return graph && ((context) => importGraphSaint(context, archive, graph));
};
