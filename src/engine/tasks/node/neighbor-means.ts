// The `neighborMeans` baseline of nodes that read the whole graph: a perceptron on a table that is computed once.

import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { totalCount } from "../../../spec/sums.js";
import { withDerived } from "../../features/derive.js";
import { encodeFeatures, type Features } from "../../features/encode.js";
import { type Hop, neighborMeans } from "../../features/neighbor-means.js";
import { rowsUpTo } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { messageRelations } from "../../graph/direction.js";
import { messageEdges } from "../../graph/turned.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { stateWidth } from "../../models/create.js";
import { linearSum } from "../../ops/linear-sum.js";
import { Params } from "../../ops/params.js";
import { allRows, selectRows } from "../../ops/rows.js";
import { keyOf, shuffled } from "../../random.js";
import { Scoreboard } from "../../targets/scoreboard.js";
import { addOutputs } from "../../targets/scoring.js";
import { backend } from "../../tensor/active.js";
import type { Tensor } from "../../tensor/tensor.js";
import { tensor, tidy } from "../../tensor/tensor.js";
import { epochOrder } from "../epoch-order.js";
import type { TaskWithModel } from "../task.js";
import type { NodeData } from "./task.js";

/** A larger part is sampled. */
const MOST_NODES = { train: 40_000, val: 10_000, test: 25_000 };
/** More edges than this are turned round only if the job turns them too. */
const MOST_TURNED_EDGES = 2 ** 24;
const SCORED_AT_ONCE = 1024;

function hopsOf(data: GraphData, { model }: TrainSpec): Hop[] {
  const direction = totalCount(data.relations) > MOST_TURNED_EDGES ? model.direction : "both";
  const { relations } = wholeGraph(data);
  return messageEdges(data, messageRelations(data.relations, direction))
    .map(({ src, dst, stored, edges }) => ({ ...(edges ?? relations[stored]), src, dst }))
    .filter(({ sources }) => sources.length > 0);
}

export function createMeansTask(
  spec: TrainSpec,
  scratchFolder: string,
  { data, split: whole, targets, inputs: { encoders, encoded } }: NodeData,
): TaskWithModel {
  const sampled = (part: SplitName): Int32Array =>
    shuffled(whole[part], keyOf(spec.seed, "means")).slice(0, MOST_NODES[part]).sort();
  const split = { train: sampled("train"), val: sampled("val"), test: sampled("test") };
  const nodes = Int32Array.from(SPLITS.flatMap((part) => [...split[part]]));
  const places = new Map(Array.from(nodes, (node, place) => [node, place]));

  function featuresOf(type: string): Features | undefined {
    const encoder = encoders[type];
    if (encoder.columns.length === 0) return undefined;
    encoded[type] ??= encodeFeatures(
      withDerived(data, nodeSet(data, type), encoder.derivations),
      encoder,
      scratchFolder,
    );
    return encoded[type];
  }
  const { values, width } = neighborMeans(spec.task.nodeType, nodes, hopsOf(data, spec), featuresOf);

  backend().device?.place({ nodes: {}, relations: [] }, 0);
  const params = new Params(spec.seed);
  const table = tensor(values, [nodes.length, width]);
  const hiddenWidth = stateWidth(spec.model);
  const first = params.linear("hidden", width, hiddenWidth);
  const last = params.output(params.linear("output", hiddenWidth, targets.head.names.length));
  const rate = Number(spec.model.dropout);
  const board = new Scoreboard(targets, split);

  function outputsOf(items: Int32Array, key?: number): Tensor {
    const ids = items.map((node) => places.get(node) as number);
    const rows = selectRows({ table }, ids);
    const dropout = key === undefined ? undefined : { rate, key };
    const hidden = linearSum([[first, { rows, count: items.length }]], { relu: true, dropout });
    return linearSum([[last, allRows(hidden)]]);
  }

  function score(part: SplitName): Scores {
    const scorer = board.scorer(part);
    for (let from = 0; from < split[part].length; from += SCORED_AT_ONCE) {
      const items = split[part].subarray(from, from + SCORED_AT_ONCE);
      tidy(() => {
        addOutputs(scorer, outputsOf(items), items, rowsUpTo(items.length));
      });
    }
    return scorer.scores();
  }

  const itemsOf = epochOrder(split.train, spec.seed);
  return {
    params,
    head: targets.head,
    itemCount: split.train.length,
    sample(request) {
      const items = itemsOf(request);
      const counts = { sources: items.length, destinations: items.length };
      return { items, blocks: [{ nodes: { [spec.task.nodeType]: counts }, relations: [] }] };
    },
    targets: ({ items }) => targets.loss(items),
    fetch: () => ({ input: {}, learned: new Map(), metrics: () => ({}), dispose() {} }),
    outputs: ({ items }, _input, dropoutKey) => outputsOf(items, dropoutKey),
    validate: () => (split.val.length > 0 ? score("val") : undefined),
    calibrate: (validate) => board.calibrate(validate, params.readout),
    finalScores: () =>
      Object.fromEntries(
        SPLITS.filter((part) => split[part].length > 0).map((part) => {
          const { length } = split[part];
          return [part, { ...score(part), ...(length < whole[part].length && { sampled: length }) }];
        }),
      ),
    warnings: () => [],
    // It is never stored.
    pack: () => ({ metadata: {}, tensors: {} }),
    details: () => ({}),
    baselines: () => board.constantBaseline(),
    dispose() {
      params.dispose();
      table.dispose();
    },
  };
}
