// A model that reads subgraphs, scored without some of its columns and relations.

import type { Scores } from "../../../spec/job-result.js";
import type { TaskRequest } from "../../../spec/requests/task.js";
import { relationLabel } from "../../graph/block.js";
import { columnsRead, joinedColumns } from "../../network/subgraph/columns.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";
import { uploadedTable } from "../../network/subgraph/mirrors.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import type { Ablation, InputName, Work } from "../ablation.js";
import { IMPORTANCE_SHARE, STEP_COST } from "../ablation.js";

/** Of the validation sample. Fewer would tell little, and more would hardly change the ranking. */
const EXAMPLES = { fewest: 200, most: 2000 };

/** Sizes count seeds: the nodes for which a subgraph is drawn. */
export interface Validation {
  /** Of one validation in training. */
  seeds: number;
  /** What a pass costs however few its examples are, and then for each of them. */
  fixedSeeds: number;
  seedsEach: number;
  /** Fixes a sample of at most so many examples. */
  sample(most: number): { examples: number; scores(without: Occlusion): Scores };
}

export function subgraphAblation(graph: IndexedGraph, task: TaskRequest, work: Work, validation: Validation): Ablation {
  const { history, source } = graph;
  const { seeds, fixedSeeds, seedsEach } = validation;
  const columns = columnsRead(graph, task);
  const heard = [
    ...graph.channels.map(({ table }) => table).filter((table) => graph.edges.has(table)),
    ...graph.summaries.flatMap(({ summary }) => summary.path),
  ];
  const relations = [...new Set(heard.map((table) => uploadedTable(history, table)))].sort();
  function nameOf(table: string): InputName {
    const relation = graph.storedRelation(table);
    if (relation) return { relation: relationLabel(relation, source.data.relations) };
    return source.data.nodeTypes.length > 1 ? { nodeType: table } : {};
  }
  const inputs = [...relations.map(nameOf), ...columns.map(({ table, column }) => ({ column, ...nameOf(table) }))];
  const trained = work.steps * (work.sampled?.nodes.at(-1) ?? 0);
  const budget = IMPORTANCE_SHARE * (STEP_COST * trained + work.epochs * seeds);
  const affordable = Math.floor((budget / (inputs.length + 1) - fixedSeeds) / seedsEach);
  const sample = validation.sample(Math.max(EXAMPLES.fewest, Math.min(EXAMPLES.most, affordable)));
  const passes = Math.floor(budget / (fixedSeeds + seedsEach * sample.examples)) - 1;
  return {
    inputs,
    passes,
    // Where halving would hardly reach a single input, the passes are better spent on the relations.
    isScreened: passes < 2 * (Math.log2(inputs.length) + 1),
    scores: (places) =>
      sample.scores({
        columns: joinedColumns(columns.filter((_, c) => places.includes(relations.length + c))),
        relations: relations.filter((_, r) => places.includes(r)),
      }),
  };
}
