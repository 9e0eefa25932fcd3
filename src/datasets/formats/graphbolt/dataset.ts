// A GraphBolt OnDiskDataset, of one type or of many.
import type { Archive } from "../../archives/archive.js";
import {
  DEFAULT_NODE_TYPE,
  DEFAULT_RELATION,
  type ImportContext,
  type ImportedGraph,
  type InputFile,
} from "../../context.js";
import type { RelationKey } from "../../graph/relation.js";
import { quoted } from "../../refusals.js";
import { type Feature, importNumbered } from "../numbered/graph.js";
import { OnDiskDataset } from "./metadata.js";
import { readNodeTask } from "./task.js";

function openFeatures(dataset: OnDiskDataset, domain: "node" | "edge", typeIndex: number): Feature[] {
  return (dataset.metadata.feature_data ?? [])
    .filter((item) => item.domain === domain)
    .filter(({ type, name }) => dataset.typeIndex(domain, type, `The feature ${quoted(name)}`) === typeIndex)
    .map((item) => ({ name: item.name, array: dataset.array(item) }));
}

function relationKey(dataset: OnDiskDataset, type: string | null | undefined, nodeTypes: string[]): RelationKey {
  if (!type && nodeTypes.length === 1) return { src: nodeTypes[0], name: DEFAULT_RELATION, dst: nodeTypes[0] };
  const [src, name, dst, ...rest] = (type ?? "").split(":");
  if (dst !== undefined && rest.length === 0) return { src, name, dst };
  const fault = type ? `the type ${quoted(type)}` : `no type, and the graph has ${nodeTypes.length} node types`;
  throw dataset.refuse(`An entry of graph.edges has ${fault}. Give it a type such as "user:buys:item".`);
}

export function importGraphBolt(
  context: ImportContext,
  archive: Archive,
  metadataFile: InputFile,
): Promise<ImportedGraph> {
  const { warnings } = context;
  const dataset = new OnDiskDataset(archive, metadataFile);
  const { graph, feature_data: features } = dataset.metadata;
  for (const { domain, name } of features ?? []) {
    if (domain === "node" || domain === "edge") continue;
    warnings.push(`${metadataFile.name}: left out ${quoted(name)}, whose domain is neither "node" nor "edge".`);
  }

  const names = graph.nodes.map(({ type }) => type ?? DEFAULT_NODE_TYPE);
  const relations = graph.edges.map((item, i) => ({
    ...relationKey(dataset, item.type, names),
    list: item.format === "csv" ? dataset.locate(item) : dataset.array(item),
    features: openFeatures(dataset, "edge", i),
  }));
  const task = readNodeTask(dataset, warnings);
  const nodeTypes = graph.nodes.map(({ num }, i) => ({
    name: names[i],
    count: num,
    features: openFeatures(dataset, "node", i),
    sets: task?.sets.filter(({ nodeType }) => nodeType === i) ?? [],
  }));
  return importNumbered(context, { file: metadataFile.name, nodeTypes, relations, classes: task?.classes });
}
