// Training on examples that each read a subgraph, for a task that predicts columns.

import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS, timeColumnOf } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { NodeSet } from "../../graph/data.js";
import { orderByTime } from "../../graph/sort-entries.js";
import { nodeSet } from "../../graph/whole.js";
import type { Forward } from "../../models/forward.js";
import type { SubgraphDescription } from "../../network/subgraph/description.js";
import { packSubgraphModel, unpackSubgraphModel } from "../../network/subgraph/description.js";
import { fitDescription, measureScales, timeColumns } from "../../network/subgraph/fit.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";
import type { SubgraphBatch } from "../../network/subgraph/inputs.js";
import { BatchMaker, queryWithout } from "../../network/subgraph/inputs.js";
import { targetInputs } from "../../network/subgraph/known-targets.js";
import type { FetchedSubgraph, SubgraphModel } from "../../network/subgraph/network.js";
import { createSubgraphModel, fetchSubgraph, inferSubgraph } from "../../network/subgraph/network.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import type { GraphSource } from "../../network/subgraph/source.js";
import { keysOfEdges } from "../../network/subgraph/source.js";
import { Params } from "../../ops/params.js";
import type { Rows } from "../../ops/rows.js";
import { hash, keyOf } from "../../random.js";
import { ALONE } from "../../ranks/ranks.js";
import { pick, shareOf } from "../../ranks/share.js";
import type { Split } from "../../splits/nodes.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { columnTask } from "../../targets/defaults.js";
import type { Head } from "../../targets/head.js";
import { lastBaseline } from "../../targets/last-baseline.js";
import { Scoreboard } from "../../targets/scoreboard.js";
import { addTogether } from "../../targets/scoring.js";
import type { NodeTargets } from "../../targets/targets.js";
import { backend } from "../../tensor/active.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { AskRows } from "../comparison/questions.js";
import type { GraphWithIds } from "../dataset.js";
import type { BuildOptions } from "../definition.js";
import { epochOrder } from "../epoch-order.js";
import type { Batch, TaskWithModel } from "../task.js";
import { subgraphAblation } from "./ablation.js";
import { isTimed } from "./defaults.js";
import type { ExampleRows } from "./examples.js";
import { queryOf, readingTimes } from "./examples.js";
import type { Giveaways } from "./giveaways/find.js";
import type { SharedIndexes } from "./shared-indexes.js";

/** The examples whose inputs set the scales, and the training examples that the final scores are of. */
const MEASURED = 1024;
const SCORED_TRAINING = 10_000;

/** A row for each example. Call it on the tape, or inside `tidy`. */
export type ExampleHead = (
  forward: Forward,
  batch: SubgraphBatch,
  dropoutKey?: number,
) => { outputs: Tensor; embeddings: () => Rows };
export type HeadMaker = (built: SubgraphModel, description: SubgraphDescription, params: Params) => ExampleHead;

export interface ExampleKind {
  /** For messages: "edges". */
  items: string;
  idHeaders: string[];
  head: HeadMaker;
  split(table: NodeSet, strata: Int32Array): Split;
  ask: AskRows;
}

interface ExampleBatch extends Batch {
  subgraph: SubgraphBatch;
  /** Set once it is fetched. */
  fetched?: FetchedSubgraph;
}

export const sourceOf = (dataset: GraphWithIds, scratchFolder: string): GraphSource => {
  const ids = new Map(dataset.graph.nodeTypes.map(({ name }) => [name, dataset.ids(name)]));
  return { data: dataset.graph, scratchFolder, idOf: (type, node) => ids.get(type)?.idOf(node) ?? "" };
};

/** By time, and then by their nodes' ids, so that no later row moves them. */
function inStableOrder(items: Int32Array, { ends, types, times }: ExampleRows, graph: IndexedGraph): Int32Array {
  const keys = items.map((row) =>
    ends.reduce((key, nodes, end) => hash(key, graph.nodeKey(types[end], nodes[row])), 0),
  );
  const itemTimes = new Float64Array(items.length).map((_, i) => times?.[items[i]] ?? 0);
  return pick(items, orderByTime(itemTimes, keys));
}

/** At most `most` of them, evenly spaced. */
const spaced = (items: Int32Array, most: number): Int32Array =>
  items.length <= most ? items : new Int32Array(most).map((_, i) => items[Math.floor((i * items.length) / most)]);

function* inPieces(items: Int32Array, size: number): Generator<Int32Array> {
  for (let from = 0; from < items.length; from += size) yield items.subarray(from, from + size);
}

/** The graph is indexed by the stored model's times. An example with another time could read itself, and its future. */
function checkTimeColumn({ history }: SubgraphDescription, { split }: TrainSpec, { table }: ExampleRows): void {
  if (!history.timed || history.fromLabels) return;
  const trained = history.times[table.name];
  const column = timeColumnOf(table, split);
  if (column === trained) return;
  const reason = `The model takes its examples' times from column "${trained}", and this job would take them from "${column}".`;
  throw unworkable("fixed-by-model", "/split", `${reason} Split by time on "${trained}", or leave out "from".`);
}

function describe(
  spec: TrainSpec,
  shared: SharedIndexes,
  rows: ExampleRows,
  trainRows: Int32Array,
  head: Head,
  origin?: TensorFile,
  omitted?: Giveaways["omitted"],
): SubgraphDescription {
  if (origin) {
    const stored = unpackSubgraphModel(origin);
    checkTimeColumn(stored, spec, rows);
    return { ...stored, spec, head };
  }
  const timed = isTimed(spec.task);
  const latest = trainRows.reduce((most, row) => Math.max(most, rows.times?.[row] ?? most), -Infinity);
  const { data } = shared.source;
  const fit = (): SubgraphDescription =>
    fitDescription(data, {
      spec,
      head,
      timed,
      times: timed ? timeColumns(data, spec) : {},
      trainEnd: readingTimes(spec.task, latest)[0],
      targets:
        spec.features.labels && !spec.task.forecast ? targetInputs(rows.table, columnTask(spec), head, trainRows) : [],
      trainRows: timed ? undefined : trainRows,
      omitted,
    });
  return { ...shared.described(spec, fit), head };
}

interface Training {
  rows: ExampleRows;
  split: Split;
  targets: NodeTargets;
  kind: ExampleKind;
  omitted?: Giveaways["omitted"];
}

export function createSubgraphTask(
  spec: TrainSpec,
  shared: SharedIndexes,
  { ranks, origin }: BuildOptions,
  { rows, split, targets, kind, omitted }: Training,
): Omit<TaskWithModel, "warnings"> {
  const { task, sampler, seed } = spec;
  const { source } = shared;
  const description = describe(spec, shared, rows, split.train, targets.head, origin, omitted);
  const { history } = description;
  if (!history.timed && history.targets.length > 0)
    description.trainedEdges = keysOfEdges(source, task.relation ?? [], split.train);
  const graph = shared.indexed(description);
  const trainRows = inStableOrder(split.train, rows, graph);
  const pieces = (items: Int32Array): Int32Array[] => [...inPieces(items, sampler.batchSize)];
  if (!origin)
    history.scales = measureScales(
      graph,
      spec,
      pieces(spaced(trainRows, MEASURED)).map((items) => queryOf(task, rows, items)),
    );

  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const params = new Params(seed);
  const built = createSubgraphModel(description, (type) => nodeSet(source.data, type).count, params);
  const head = kind.head(built, description, params);
  const maker = new BatchMaker(graph, spec, history.scales);
  const board = new Scoreboard(targets, split);
  const fetch = (subgraph: SubgraphBatch): FetchedSubgraph => fetchSubgraph(built, subgraph, (_, node) => node);

  function outputsOf(items: Int32Array, without?: Occlusion): Float32Array {
    const width = targets.head.names.length;
    const values = new Float32Array(items.length * width);
    let at = 0;
    for (const piece of pieces(items)) {
      const query = queryOf(task, rows, piece);
      const batch = maker.make(without ? queryWithout(query, without) : query);
      values.set(
        inferSubgraph(fetch(batch), batch, (forward) => head(forward, batch).outputs.dataSync<"float32">()),
        at,
      );
      at += piece.length * width;
    }
    return values;
  }

  function score(part: SplitName, items: Int32Array): Scores {
    const share = pick(items, shareOf(items, ranks));
    return addTogether(ranks, board.scorer(part), share, outputsOf(share)).scores();
  }

  const itemsOf = epochOrder(trainRows, seed);
  return {
    params,
    head: targets.head,
    board,
    itemCount: trainRows.length,
    sample(request): ExampleBatch {
      const whole = itemsOf(request);
      const items = pick(whole, shareOf(whole, ranks, request.index));
      const subgraph = maker.make(queryOf(task, rows, items), keyOf(seed, "uniform", request.index));
      return { items, ...(ranks.size > 1 && { whole }), blocks: subgraph.blocks, subgraph };
    },
    targets: ({ items }) => targets.loss(items),
    fetch(batch: ExampleBatch) {
      batch.fetched = fetch(batch.subgraph);
      return batch.fetched;
    },
    outputs({ fetched, subgraph }: ExampleBatch, _input, dropoutKey) {
      if (!fetched) throw new Error("The batch was not fetched.");
      return head(fetched.run(dropoutKey), subgraph, dropoutKey).outputs;
    },
    validate: () => (split.val.length > 0 ? score("val", split.val) : undefined),
    calibrate: (validate) => board.calibrate(validate, params.readout),
    finalScores() {
      const parts = { ...split, train: spaced(trainRows, SCORED_TRAINING) };
      return Object.fromEntries(
        SPLITS.filter((name) => parts[name].length > 0).map((name) => [name, score(name, parts[name])]),
      );
    },
    ablation(work) {
      if (split.val.length === 0) return undefined;
      return subgraphAblation(graph, task, work, {
        seeds: rows.ends.length * split.val.length,
        fixedSeeds: 0,
        seedsEach: rows.ends.length,
        sample(most) {
          const items = spaced(inStableOrder(split.val, rows, graph), most);
          return {
            examples: items.length,
            scores: (without) => addTogether(ALONE, targets.scorer(), items, outputsOf(items, without)).scores(),
          };
        },
      });
    },
    pack: (weights) => packSubgraphModel(description, weights),
    details: () => board.details(),
    baselines() {
      const { scores, warnings } = board.constantBaseline();
      const last = lastBaseline({ table: rows.table, task: columnTask(spec), targets, split }, rows.previous?.());
      return { scores: { ...scores, ...last }, warnings };
    },
    dispose: () => params.dispose(),
  };
}
