// What a spec says of a graph of several types or relations.
import type { FeaturesSpec, TrainSpec } from "../job-spec.js";

interface Schema {
  nodeTypes: unknown[];
  relations: unknown[];
}

export const isTyped = ({ nodeTypes, relations }: Schema): boolean => nodeTypes.length > 1 || relations.length > 1;

/** For a refusal: "2 node types", or "3 relations". */
export const typesInWords = ({ nodeTypes, relations }: Schema): string =>
  nodeTypes.length > 1 ? `${nodeTypes.length} node types` : `${relations.length} relations`;

/** The types of an example's one or two nodes. */
export function endsOf({ nodeType, relation, itemType }: TrainSpec["task"]): string[] {
  if (relation) return [relation[0], relation[2]];
  return itemType === undefined ? [nodeType] : [nodeType, itemType];
}

/** The types whose outputs the task reads. */
export const typesRead = (task: TrainSpec["task"]): string[] => [...new Set(endsOf(task))];

/** One type's settings. */
export function featuresOf({ features, task }: Pick<TrainSpec, "features" | "task">, type: string): FeaturesSpec {
  const { types, ...own } = features;
  if (type === task.nodeType) return own;
  if (!types?.[type]) throw new Error(`The spec has no features for node type "${type}".`);
  return { ...types[type], scaling: own.scaling, bins: own.bins, categories: own.categories };
}

/** Whether a type has encoded inputs, with or without learned embeddings beside them. */
export const readsFeatures = ({ columns, embedding, degree }: FeaturesSpec): boolean =>
  columns.length > 0 || !embedding || Boolean(degree);

/** The node types that learn an embedding for each node. */
export function learnedTypes({ task, features }: Pick<TrainSpec, "task" | "features">): string[] {
  const byType = Object.entries({ ...features.types, [task.nodeType]: features });
  return byType.filter(([, { embedding }]) => embedding !== undefined).map(([type]) => type);
}
