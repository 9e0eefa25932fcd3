// OGB's layouts for one graph. The heterogeneous one has the homogeneous one's files, in a folder for each type.
import { SPLIT_CODES } from "../../../engine/graph/data.js";
import { readCsvArray } from "../../arrays/csv-array.js";
import { DEFAULT_NODE_TYPE, DEFAULT_RELATION, type ImportContext, type ImportedGraph } from "../../context.js";
import { listed, refusal } from "../../refusals.js";
import type { Draft } from "../../store/draft.js";
import {
  type Feature,
  importNumbered,
  type NumberedGraph,
  type NumberedNodes,
  type NumberedRelation,
} from "../numbered/graph.js";
import type { SetArrays } from "../numbered/sets.js";
import type { OgbFolder } from "./folder.js";

const SETS = { train: SPLIT_CODES.train, valid: SPLIT_CODES.val, test: SPLIT_CODES.test };
/** Files that only repeat what the folders' names say. */
const REDUNDANT = /\/(nodetype-has-label|nodetype-has-split|edge_reltype)$/;

function countsIn(file: string, rows: string[][], width: number, least: number): number[] {
  const counts = rows.flat().map(Number);
  const valid = counts.every((count) => Number.isInteger(count) && count >= least);
  if (rows.length === 1 && counts.length === width && valid) return counts;
  const detail = `Expected one row of counts, each at least ${least}. Upload a dataset of one graph, such as ogbn-mag.`;
  throw refusal("invalid-metadata", { file, detail });
}

/** "node-feat" becomes the column "feat", "node-label" the label, and "node_year" the category "year". */
async function readFeatures(draft: Draft, folder: OgbFolder, keys: string[]): Promise<Feature[]> {
  const features: Feature[] = [];
  for (const key of keys.filter((candidate) => !REDUNDANT.test(candidate))) {
    const array = await readCsvArray(draft, folder.take(key), "values");
    // OGB splits by year, so as an input it would differ between training and testing.
    const isCategory = key.endsWith("/node_year") && array.shape[1] === 1 && !array.isFloat;
    features.push({ name: key.replace(/^.*\/((node|edge)[-_])?/, ""), array, isCategory });
  }
  return features;
}

async function readSets(draft: Draft, folder: OgbFolder, prefix: string): Promise<SetArrays[]> {
  const sets: SetArrays[] = [];
  for (const [name, code] of Object.entries(SETS)) {
    const key = prefix + name;
    if (folder.has(key)) sets.push({ code, seeds: await readCsvArray(draft, folder.take(key), "indices") });
  }
  return sets;
}

async function readRelation(
  draft: Draft,
  folder: OgbFolder,
  prefix: string,
  [src, name, dst]: string[],
): Promise<NumberedRelation> {
  const list = folder.take(`${prefix}edge`);
  const stated = folder.has(`${prefix}num-edge-list`) ? await folder.takeRows(`${prefix}num-edge-list`) : undefined;
  const rows = stated && countsIn(stated.file, stated.rows, 1, 0)[0];
  return { src, name, dst, list, rows, features: await readFeatures(draft, folder, folder.under(`${prefix}edge`)) };
}

async function readHomogeneous(draft: Draft, folder: OgbFolder, split: string): Promise<NumberedGraph> {
  const name = DEFAULT_NODE_TYPE;
  const { file, rows } = await folder.takeRows("raw/num-node-list");
  const [count] = countsIn(file, rows, 1, 1);
  const relation = await readRelation(draft, folder, "raw/", [name, DEFAULT_RELATION, name]);
  const features = await readFeatures(draft, folder, folder.under("raw/node"));
  return {
    file,
    nodeTypes: [{ name, count, features, sets: await readSets(draft, folder, split) }],
    relations: [relation],
  };
}

async function readHeterogeneous(draft: Draft, folder: OgbFolder, split: string): Promise<NumberedGraph> {
  const { file, rows } = await folder.takeRows("raw/num-node-dict");
  const [names = [], ...body] = rows;
  const counts = countsIn(file, body, names.length, 1);
  const triples = await folder.takeRows("raw/triplet-type-list");
  if (triples.rows.length === 0 || triples.rows.some((triple) => triple.length !== 3)) {
    const detail = "Give it a row for each relation: the source's type, the relation and the destination's type.";
    throw refusal("invalid-metadata", { file: triples.file, detail });
  }
  const relations: NumberedRelation[] = [];
  for (const triple of triples.rows) {
    relations.push(await readRelation(draft, folder, `raw/relations/${triple.join("___")}/`, triple));
  }
  const nodeTypes: NumberedNodes[] = [];
  for (const [i, name] of names.entries()) {
    const keys = [...folder.under(`raw/node-feat/${name}/`), ...folder.under(`raw/node-label/${name}/`)];
    const features = await readFeatures(draft, folder, keys);
    nodeTypes.push({ name, count: counts[i], features, sets: await readSets(draft, folder, `${split}${name}/`) });
  }
  return { file, nodeTypes, relations };
}

export async function importOgb(context: ImportContext, folder: OgbFolder): Promise<ImportedGraph> {
  const scheme = folder.under("split/")[0]?.split("/")[1];
  const read = folder.has("raw/num-node-dict") ? readHeterogeneous : readHomogeneous;
  const graph = await read(context.draft, folder, `split/${scheme}/`);
  const left = folder.leftOver(REDUNDANT);
  if (left.length > 0)
    context.warnings.push(
      `Left out ${listed(left)}. Only CSV files of the graph, and of its first split of nodes, are read.`,
    );
  return importNumbered(context, graph);
}
