// A GraphBolt OnDiskDataset with one node type and one relation. A node's id is its row number.
import { LIMITS } from "../../../spec/limits.js";
import type { Archive } from "../../archives/archive.js";
import { type NpyArray, npyRows, shapeOf, widthOf } from "../../arrays/npy.js";
import { importNumberColumn } from "../../arrays/number-column.js";
import {
  DEFAULT_NODE_TYPE,
  type ImportContext,
  type ImportedColumns,
  type ImportedGraph,
  type InputFile,
  joinColumns,
} from "../../context.js";
import { assembleGraph } from "../../graph/assemble.js";
import { counted, overLimit, quoted, refusal } from "../../refusals.js";
import type { Draft } from "../../store/draft.js";
import { readEdgeList } from "./edges.js";
import { importLabels, LABEL } from "./labels.js";
import { OnDiskDataset } from "./metadata.js";
import { readNodeTask } from "./task.js";

interface Feature {
  name: string;
  array: NpyArray;
}

const isLabel = ({ name }: Feature): boolean => name === LABEL || name === "labels";

function openFeatures(dataset: OnDiskDataset, domain: "node" | "edge", rows: number): Feature[] {
  const items = (dataset.metadata.feature_data ?? []).filter((item) => item.domain === domain);
  return items.map((item) => {
    const { name } = item;
    if (items.find((other) => other.name === name) !== item) {
      throw dataset.refuse(`Two ${domain} features are named ${quoted(name)}. Rename one.`);
    }
    const array = dataset.array(item);
    if (array.shape[0] === rows && widthOf(array) > 0) return { name, array };
    const detail = `Its shape is ${shapeOf(array)}, and the graph has ${counted(rows, domain)}. Give each a row of values.`;
    throw refusal("invalid-array", { file: array.file.name, detail });
  });
}

function importFeature(draft: Draft, { name, array }: Feature): ImportedColumns {
  const source = { file: array.file.name, rows: array.shape[0], width: widthOf(array), pieces: () => npyRows(array) };
  return importNumberColumn(draft, name, source);
}

function countNodes(dataset: OnDiskDataset): number {
  const { nodes, edges } = dataset.metadata.graph;
  if (nodes.length > 1 || edges.length > 1) {
    const kinds = `${counted(nodes.length, "node type")} and ${counted(edges.length, "edge type")}`;
    throw dataset.refuse(`The graph has ${kinds}. Convert it to one of each, as dgl.to_homogeneous does.`);
  }
  if (nodes[0].num <= LIMITS.nodes) return nodes[0].num;
  const detail = `A dataset may have at most ${counted(LIMITS.nodes, "node")}. Upload a part of the graph.`;
  throw overLimit({ file: dataset.file.name, value: String(nodes[0].num), detail });
}

export async function importGraphBolt(
  context: ImportContext,
  archive: Archive,
  metadataFile: InputFile,
): Promise<ImportedGraph> {
  const { draft, warnings } = context;
  const dataset = new OnDiskDataset(archive, metadataFile);
  const nodes = { name: DEFAULT_NODE_TYPE, count: countNodes(dataset) };
  for (const { domain, name } of dataset.metadata.feature_data ?? []) {
    if (domain === "node" || domain === "edge") continue;
    warnings.push(`${metadataFile.name}: left out ${quoted(name)}, whose domain is neither "node" nor "edge".`);
  }

  const features = openFeatures(dataset, "node", nodes.count);
  const task = readNodeTask(dataset, nodes.count, warnings);
  const labels = [...features.filter(isLabel), ...(task?.labels ?? [])];
  const { edges, file } = await readEdgeList(context, dataset, dataset.metadata.graph.edges[0], nodes.count);
  const edgeColumns = openFeatures(dataset, "edge", file.read).map((feature) => importFeature(draft, feature));
  const relation = edges.finish(nodes.count, joinColumns(edgeColumns));

  const columns = joinColumns([
    ...features.filter((feature) => !isLabel(feature)).map((feature) => importFeature(draft, feature)),
    ...(labels.length > 0 ? [importLabels(draft, labels, nodes.count, task?.classes)] : []),
  ]);
  const split = task && draft.write<Uint8Array>("split", Uint8Array, task.split);
  const label = labels.length > 0 ? LABEL : undefined;
  return assembleGraph(context, [{ ...nodes, columns, label, split }], [relation], [file]);
}
