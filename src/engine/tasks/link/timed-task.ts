// Predicting links from what existed before them.

import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { SplitScores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import { embeddingName } from "../../features/input.js";
import { NO_NODES, relationKey } from "../../graph/block.js";
import { bySource, type Pairs, turnedRound } from "../../graph/pairs.js";
import { justAfter } from "../../graph/timeline.js";
import { nodeSet } from "../../graph/whole.js";
import { packSubgraphModel, unpackSubgraphModel } from "../../network/subgraph/description.js";
import { fitDescription, measureScales } from "../../network/subgraph/fit.js";
import { IndexedGraph } from "../../network/subgraph/graph.js";
import type { Query, SubgraphBatch } from "../../network/subgraph/inputs.js";
import { BatchMaker } from "../../network/subgraph/inputs.js";
import type { FetchedSubgraph } from "../../network/subgraph/network.js";
import { createSubgraphModel, fetchSubgraph, inferSubgraph } from "../../network/subgraph/network.js";
import { nodeKeys } from "../../network/subgraph/source.js";
import { assignAll, Params } from "../../ops/params.js";
import { hash, keyOf, normal } from "../../random.js";
import { gatherValues } from "../../ranks/ranks.js";
import { pick, shareOf } from "../../ranks/share.js";
import type { LinkSplit } from "../../splits/links.js";
import type { Baselines } from "../../targets/skill.js";
import { trivialBaselineWarning } from "../../targets/skill.js";
import { backend } from "../../tensor/active.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { BuildOptions, TaskSetting } from "../definition.js";
import { mostSources } from "../ranking/sizes.js";
import { embeddingsAt, queryAt } from "../ranking/timed-vectors.js";
import { sourceOf } from "../subgraph/task.js";
import type { BatchRequest, TaskWithModel } from "../task.js";
import { noValidationWarnings } from "../task.js";
import type { LinkBatch, Links } from "./batches.js";
import { joined, someLinks } from "./batches.js";
import type { LinkLoss } from "./loss.js";
import { createLinkLoss } from "./loss.js";
import { linkTask } from "./options.js";
import type { BatchRivals } from "./rivals.js";
import { rivalScores, rivalsOf } from "./rivals.js";
import { timedLinkAblation } from "./timed-ablation.js";
import { TimedBatches } from "./timed-batches.js";
import { TimedEvaluation } from "./timed-evaluation.js";
import type { TimedLinkNetwork } from "./timed-head.js";
import { createTimedHead } from "./timed-head.js";
import { linkTimeColumns, orderLinks, pickPairs } from "./timed-links.js";
import { windowOf } from "./timed-past.js";
import { coldShareWarnings, neighborsBaselineWarnings, nullScoreWarnings, unofferedWarnings } from "./warnings.js";

/** The batches whose inputs set the scales. */
const MEASURED = 8;
const START_DEVIATION = 0.1;

interface TimedLinkBatch extends LinkBatch {
  time: number;
  loss: LinkLoss;
  rivals?: BatchRivals;
  subgraph: SubgraphBatch;
  /** Set once it is fetched. */
  fetched?: FetchedSubgraph;
}

const queryOf = (
  { sources, destinations, negatives, shared }: Links,
  time: number,
  habits: Int32Array = NO_NODES,
): Query => queryAt([sources, [negatives, shared, habits].reduce(joined, destinations)], time);

/** The rows of the seeds of `queryOf`. */
function rowsOf(
  { destinations, negatives, shared }: Links,
  [sources, others]: Int32Array[],
): Links & { habits: Int32Array } {
  const firstShared = destinations.length + negatives.length;
  return {
    sources,
    destinations: others.slice(0, destinations.length),
    negatives: others.slice(destinations.length, firstShared),
    shared: others.slice(firstShared, firstShared + shared.length),
    habits: others.slice(firstShared + shared.length),
  };
}

/** A stored model reads edges by the times that it was trained with, so its links must be split by the same. */
function checkTimeColumn({ split }: TrainSpec, trained: string): void {
  if (split.kind !== "time" || split.column === trained) return;
  const detail = `The model reads the times in column "${trained}", not "${split.column}". Split by that column, or leave out "from".`;
  throw unworkable("fixed-by-model", "/split/column", detail);
}

export function createTimedLinkTask(
  spec: TrainSpec,
  setting: TaskSetting,
  { ranks, origin }: BuildOptions,
  split: LinkSplit,
): TaskWithModel {
  const task = linkTask(spec);
  const { seed } = spec;
  const [src, , dst] = task.relation;
  const source = sourceOf(setting.dataset, setting.scratchFolder);
  const { data } = source;
  const inherited = origin && { ...unpackSubgraphModel(origin), spec };
  const history = inherited?.history ?? { times: linkTimeColumns(source, spec), relations: data.relations };
  checkTimeColumn(spec, history.times[relationKey({ src, name: task.relation[1], dst })]);
  const links = orderLinks(source, spec, split, history);
  const batches = new TimedBatches(spec, links);
  const trainEnd = links.train.times.at(-1) ?? 0;
  const trainRows = links.rowsBefore(justAfter(trainEnd));
  const description =
    inherited ?? fitDescription(data, { spec, timed: true, times: history.times, trainEnd, targets: [], trainRows });
  const graph = new IndexedGraph(source, description, links.withheld);
  if (!origin) {
    const queries = batches.spread(MEASURED).map((period, i) => queryOf(batches.draw(period, i), period.time));
    graph.history.scales = measureScales(graph, spec, queries);
  }

  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const params = new Params(seed);
  const built = createSubgraphModel(description, (type) => nodeSet(data, type).count, params);
  const head = createTimedHead(spec, built.outputs, params);
  const { neighbors } = head;
  const window = windowOf(description.history.clock);
  const maker = new BatchMaker(graph, spec);
  const fetch = (subgraph: SubgraphBatch, time: number): FetchedSubgraph =>
    fetchSubgraph(built, subgraph, embeddingsAt(links.firstEdges, time));
  const network: TimedLinkNetwork = {
    ends: [src, dst],
    width: built.outputs,
    head,
    infer(query, read) {
      const batch = maker.make(query);
      return inferSubgraph(fetch(batch, query.times[0]), batch, (forward) => read(forward, batch));
    },
  };
  /** None of the `linked` pairs is a shared negative. */
  const lossWithout = (...linked: Pairs[]): LinkLoss =>
    createLinkLoss(task, bySource(linked.map(turnedRound), nodeSet(data, dst).count), nodeSet(data, src).count);
  // With repeats, an earlier partner that is not in this batch is a negative like any other, unless it is a rival.
  const usualLoss = task.repeats ? undefined : lossWithout(pickPairs(links.edges, trainRows));

  function sample(request: BatchRequest): TimedLinkBatch {
    const period = batches.periodOf(request);
    const { time, items, existing } = period;
    const whole = batches.draw(period, request.index);
    const places = shareOf(items, ranks, request.index);
    const ids = someLinks(whole, places, task.negatives);
    const linked = links.symmetric ? [whole, turnedRound(whole)] : [whole];
    const rivals = head.repeatBonuses && rivalsOf(links.pastAt(time, window), ids, linked);
    const habits: Pairs = rivals?.habits ?? { sources: NO_NODES, destinations: NO_NODES };
    const subgraph = maker.make(queryOf(ids, time, habits.destinations), keyOf(seed, "uniform", request.index));
    const rows = rowsOf(ids, subgraph.seedRows);
    const habitRows = { sources: pick(rows.sources, habits.sources), destinations: rows.habits };
    const standsFor = existing / (task.negatives + task.sharedNegatives);
    return {
      items: pick(items, places),
      blocks: subgraph.blocks,
      links: { ids, rows, hidden: whole },
      loss: usualLoss ?? lossWithout(...linked, { ...habits, sources: pick(ids.sources, habits.sources) }),
      rivals: rivals && { ...rivals, rows: habitRows, standsFor },
      subgraph,
      time,
    };
  }

  function logitsOf(
    { fetched, subgraph, time, loss, rivals, links: batchLinks }: TimedLinkBatch,
    dropoutKey: number,
  ): Tensor {
    if (!fetched) throw new Error("The batch was not fetched.");
    const { outputs } = fetched.run(dropoutKey);
    const destinations = subgraph.rows[dst].nodes.subarray(0, outputs[dst].shape[0]);
    const vectors = head.decoderAt(links.pastAt(time, window), destinations)(outputs);
    const { repeatBonuses } = head;
    const scored = rivals && repeatBonuses && rivalScores(repeatBonuses, vectors, rivals);
    return loss.logits(vectors, batchLinks, scored);
  }

  // Seeded by the split where it has a seed, so that models on one split meet the same negatives.
  const evaluationSeed = "seed" in spec.split ? spec.split.seed : 0;
  const evaluationOf = (part: SplitName, most = Infinity): TimedEvaluation =>
    new TimedEvaluation(links, part, {
      seed: evaluationSeed,
      repeats: Boolean(task.repeats),
      window,
      mostSources: (count) => Math.min(most, mostSources(part, count)),
    });
  const parts = { train: evaluationOf("train"), val: evaluationOf("val"), test: evaluationOf("test") };
  const { val, test } = parts;
  const judged = links.test.times.length > 0 ? "test" : "val";
  // Without non-links, no score can tell one epoch from another.
  const canValidate = val.negatives > 0;
  let final: SplitScores = {};

  return {
    params,
    itemCount: links.train.times.length,
    ranksOnly: task.loss === "contrastive",
    lossItems: (request) => batches.periodOf(request).items.length,
    // A start goes by the node's id. One that training never reads stays at zero, as a new node's is.
    startEmbeddings() {
      for (const [type, { shape }] of Object.entries(built.embeddings)) {
        const name = embeddingName(type);
        const key = keyOf(seed, "weights", name);
        const [count, width = 0] = shape;
        const values = new Float32Array(count * width);
        for (const [node, nodeKey] of nodeKeys(source, type).entries())
          for (let c = 0; c < width && links.firstEdges[type][node] <= batches.lastTime; c++)
            values[node * width + c] = START_DEVIATION * normal(hash(key, nodeKey), c);
        assignAll(new Map([...params.variables].filter(([other]) => other === name)), { [name]: { shape, values } });
      }
    },
    sample,
    targets: (batch: TimedLinkBatch) => batch.loss.targets(batch.links, batch.rivals),
    fetch(batch: TimedLinkBatch) {
      batch.fetched = fetch(batch.subgraph, batch.time);
      return batch.fetched;
    },
    outputs: (batch: TimedLinkBatch, _input, dropoutKey) => logitsOf(batch, dropoutKey),
    // Rank 0 ranks the catalogue.
    validate: () =>
      canValidate ? gatherValues(ranks, ranks.rank === 0 ? val.scores(network) : undefined)[0] : undefined,
    repeatChoices: ({ neighborWeight }) => neighbors?.repeat(neighborWeight),
    calibrate: () =>
      neighbors?.settle(
        canValidate
          ? () => ranks.rank === 0 && val.weighing(network, (scoresUnder) => neighbors.choose(task.metric, scoresUnder))
          : undefined,
      ),
    finalScores() {
      const scored = SPLITS.filter((name) => ranks.rank === 0 && !parts[name].isEmpty);
      final = Object.fromEntries(scored.map((name) => [name, parts[name].scores(network, true)]));
      return final;
    },
    baselines(): Baselines {
      if (test.isEmpty) return { scores: {}, warnings: [] };
      const baselines = test.baselines();
      const unbeaten = ["popular", "frequent"].find((name) => baselines[name]?.lead.isSignificant === false);
      return {
        scores: Object.fromEntries(Object.entries(baselines).map(([name, { scores }]) => [name, scores])),
        warnings: [
          ...(unbeaten ? [trivialBaselineWarning(unbeaten, "test")] : []),
          ...neighborsBaselineWarnings(task, final.test, baselines.neighbors),
        ],
      };
    },
    warnings: () => [
      ...noValidationWarnings(Number(!val.isEmpty), "links"),
      ...coldShareWarnings(judged, parts[judged].coldShare),
      ...unofferedWarnings(judged, parts[judged].unofferedShare),
    ],
    ablation: (work) =>
      canValidate
        ? timedLinkAblation(graph, task, work, { network, val, sampleOf: (most) => evaluationOf("val", most) })
        : undefined,
    pack: (weights) => packSubgraphModel(description, weights),
    scoreWarnings: (scores) => nullScoreWarnings(scores.test ?? scores.val ?? scores.train),
    details: () => ({
      evaluationNegatives: Math.max(...SPLITS.map((name) => parts[name].negatives)),
      ...(test.sampledSources && { evaluatedSources: test.sampledSources }),
      ...(neighbors && { neighborWeight: neighbors.chosen }),
    }),
    dispose: () => params.dispose(),
  };
}
