// Training a list forecast.

import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { sum } from "../../../spec/sums.js";
import { rowsUpTo } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { packSubgraphModel, unpackSubgraphModel } from "../../network/subgraph/description.js";
import { fitDescription, measureScales, timeColumns } from "../../network/subgraph/fit.js";
import { IndexedGraph } from "../../network/subgraph/graph.js";
import type { Query, SubgraphBatch } from "../../network/subgraph/inputs.js";
import { BatchMaker } from "../../network/subgraph/inputs.js";
import { uploadedTable } from "../../network/subgraph/mirrors.js";
import type { FetchedSubgraph } from "../../network/subgraph/network.js";
import { createSubgraphModel, fetchSubgraph, inferSubgraph } from "../../network/subgraph/network.js";
import { pickRows } from "../../ops/pairs.js";
import { Params } from "../../ops/params.js";
import { keyOf, uniform } from "../../random.js";
import { gatherValues } from "../../ranks/ranks.js";
import { pick, shareOf } from "../../ranks/share.js";
import { backend } from "../../tensor/active.js";
import type { BuildOptions, TaskSetting } from "../definition.js";
import { habitsOf } from "../ranking/habits.js";
import { LIST_LENGTH } from "../ranking/list-scores.js";
import { networkWithout, queryAt } from "../ranking/timed-vectors.js";
import { subgraphAblation } from "../subgraph/ablation.js";
import { findGiveaways, type Giveaways } from "../subgraph/giveaways/find.js";
import { sourceOf } from "../subgraph/task.js";
import type { Batch, TaskWithModel } from "../task.js";
import { noValidationWarnings } from "../task.js";
import { ListBatches } from "./batches.js";
import { ListEvaluation } from "./evaluation.js";
import { createListHead } from "./head.js";
import type { Candidates } from "./loss.js";
import { candidatesOf, logitsOf, lossTargets, renumbered } from "./loss.js";
import { listTask } from "./options.js";
import type { ListNetwork } from "./ranker.js";
import { embeddingsIn, readingTime } from "./ranker.js";
import { RowLinks } from "./row-links.js";
import type { ListWindow, Snapshot } from "./snapshot.js";
import { countExamples } from "./snapshot.js";

/** The batches whose inputs set the scales. */
const MEASURED = 8;
/** This share of the training examples have their items hidden, which teaches the model what to offer a new entity. */
const FORGOTTEN = 1 / 16;

interface Drawn {
  snapshot: Snapshot;
  candidates: Candidates;
  /** Its ends are the entities, and the candidates' nodes. */
  query: Query;
}

interface ListBatch extends Batch, Drawn {
  subgraph: SubgraphBatch;
  /** Set once it is fetched. */
  fetched?: FetchedSubgraph;
}

function meanLengthOf(windows: ListWindow[]): number {
  const lengths = windows.map(({ snapshot, entities }) => sum(entities.map((entity) => snapshot.wanted(entity).size)));
  return sum(lengths) / countExamples(windows);
}

function giveawaysIn(spec: TrainSpec, data: GraphData, windows: ListWindow[]): Giveaways {
  const nodes = new Int32Array(countExamples(windows));
  const times = new Float64Array(nodes.length);
  let at = 0;
  for (const { snapshot, entities } of windows) {
    nodes.set(entities, at);
    times.fill(snapshot.time, at, at + entities.length);
    at += entities.length;
  }
  return findGiveaways(spec, data, { types: [spec.task.nodeType], ends: [nodes], times }, rowsUpTo(nodes.length));
}

export function createListTask(
  spec: TrainSpec,
  setting: TaskSetting,
  { ranks, origin }: BuildOptions,
  parts: Record<SplitName, ListWindow[]>,
  warnings: string[],
): TaskWithModel {
  const { nodeType, itemType } = listTask(spec);
  const { seed } = spec;
  const source = sourceOf(setting.dataset, setting.scratchFolder);
  const { data } = source;
  const batches = new ListBatches(parts.train, spec.sampler.batchSize, seed);
  const meanLength = meanLengthOf(parts.train);

  /** `places` are those of this rank's share of the batch. */
  function draw({ snapshot, entities: all }: ListWindow, index: number, places = shareOf(all, ranks, index)): Drawn {
    const entities = pick(all, places);
    const key = keyOf(seed, "forgotten", index);
    const habits = habitsOf(
      snapshot,
      places.map((place) => (uniform(key, place) < FORGOTTEN ? -1 : all[place])),
    );
    const candidates = renumbered(candidatesOf(snapshot, entities, habits, keyOf(seed, "shared", index)));
    const query = queryAt([entities, pick(snapshot.items, candidates.places)], readingTime(snapshot));
    return { snapshot, candidates, query };
  }

  const trainEnd = parts.train[parts.train.length - 1].snapshot.time;
  const unsplit: TrainSpec = { ...spec, split: { kind: "given" } };
  const times = timeColumns(data, unsplit);
  const giveaways = origin ? undefined : giveawaysIn(unsplit, data, parts.train);
  const description = origin
    ? { ...unpackSubgraphModel(origin), spec }
    : fitDescription(data, { spec, timed: true, times, trainEnd, targets: [], omitted: giveaways?.omitted });
  const graph = new IndexedGraph(source, description);
  if (!origin) {
    const measured = batches.batchesIn(1).slice(0, MEASURED);
    graph.history.scales = measureScales(
      graph,
      spec,
      measured.map((batch, i) => draw(batch, i, rowsUpTo(batch.entities.length)).query),
    );
  }

  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const params = new Params(seed);
  const built = createSubgraphModel(description, (type) => nodeSet(data, type).count, params);
  const head = createListHead(spec, built.outputs, params, meanLength);
  const maker = new BatchMaker(graph, spec);
  const network: ListNetwork = {
    ends: [nodeType, itemType],
    head,
    infer(query, read, shown) {
      const batch = maker.make(query);
      return inferSubgraph(fetchSubgraph(built, batch, shown), batch, (forward) => read(forward, batch));
    },
  };
  const evaluationOf = (part: SplitName): ListEvaluation => new ListEvaluation(parts[part], part, meanLength);
  const evaluations = { train: evaluationOf("train"), val: evaluationOf("val"), test: evaluationOf("test") };
  const { val, test } = evaluations;

  return {
    params,
    itemCount: batches.itemCount,
    ranksOnly: true,
    lossItems: (request) => batches.batchOf(request).entities.length,
    sample(request): ListBatch {
      const drawn = draw(batches.batchOf(request), request.index);
      const subgraph = maker.make(drawn.query, keyOf(seed, "uniform", request.index));
      return { ...drawn, items: drawn.query.ends[0], blocks: subgraph.blocks, subgraph };
    },
    targets: ({ candidates }: ListBatch) => lossTargets(candidates, meanLength),
    fetch(batch: ListBatch) {
      batch.fetched = fetchSubgraph(built, batch.subgraph, embeddingsIn(batch.snapshot, itemType));
      return batch.fetched;
    },
    outputs({ fetched, subgraph: { seedRows }, snapshot, candidates, query }: ListBatch, _input, dropoutKey) {
      if (!fetched) throw new Error("The batch was not fetched.");
      const { outputs } = fetched.run(dropoutKey);
      const catalogue = head.catalogue(pickRows(outputs[itemType], seedRows[1]), query.ends[1], snapshot);
      const queries = head.queries(pickRows(outputs[nodeType], seedRows[0]), catalogue, candidates.habits);
      return logitsOf(head, { queries, catalogue }, candidates);
    },
    // Rank 0 ranks the catalogue.
    validate: () =>
      val.isEmpty ? undefined : gatherValues(ranks, ranks.rank === 0 ? val.scores(network) : undefined)[0],
    finalScores() {
      const scored = SPLITS.filter((name) => ranks.rank === 0 && !evaluations[name].isEmpty);
      return Object.fromEntries(scored.map((name) => [name, evaluations[name].scores(network)]));
    },
    baselines: () => (test.isEmpty ? { scores: {}, warnings: [] } : test.baselines()),
    warnings: () => [
      ...warnings,
      ...(giveaways?.warnings ?? []),
      ...noValidationWarnings(parts.val.length, "examples"),
    ],
    // Of the last window alone, since each needs the whole catalogue's vectors.
    ablation(work) {
      const last = parts.val.at(-1);
      if (!last) return undefined;
      const ofHabits = new RowLinks(graph, listTask(spec)).tables.map((table) => uploadedTable(graph.history, table));
      return subgraphAblation(graph, spec.task, work, {
        seeds: val.seeds,
        fixedSeeds: last.snapshot.items.length,
        // An entity's habits and its ranking cost about as much as its subgraph.
        seedsEach: 2,
        sample(most) {
          const entities = last.entities.subarray(0, most);
          const some = new ListEvaluation([{ ...last, entities }], "val", meanLength);
          return {
            examples: entities.length,
            scores(without) {
              const hidesHabits = ofHabits.some((table) => without.relations?.includes(table));
              return some.scores({ ...networkWithout(network, without), hidesHabits });
            },
          };
        },
      });
    },
    pack: (weights) => packSubgraphModel(description, weights),
    scoreWarnings: (scores) =>
      Number.isNaN((scores.test ?? scores.val ?? scores.train)?.recall_20)
        ? [
            `A list of ${LIST_LENGTH} holds all of "${itemType}", so every model has the same recall_20, and null is reported. Compare ndcg_20 or map_20.`,
          ]
        : [],
    details: () => (test.sampled ? { evaluatedSources: test.sampled } : {}),
    dispose: () => params.dispose(),
  };
}
