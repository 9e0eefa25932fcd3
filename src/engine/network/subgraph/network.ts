// The model of such a description, and how a batch is run through it.

import { featuresOf } from "../../../spec/defaults/typed.js";
import { totalWidth } from "../../../spec/sums.js";
import type { Encoder } from "../../features/encoder.js";
import { withZeroRows } from "../../features/hidden-embeddings.js";
import type { Fetched } from "../../features/input.js";
import { embeddingName } from "../../features/input.js";
import { mapTypes, relationKey } from "../../graph/block.js";
import { createModel, stateWidth } from "../../models/create.js";
import type { Forward } from "../../models/forward.js";
import { forward } from "../../models/forward.js";
import type { Model } from "../../models/model.js";
import type { SparseRows } from "../../native/operands.js";
import { linearSum } from "../../ops/linear-sum.js";
import type { Params } from "../../ops/params.js";
import { concat, pointwise } from "../../ops/pointwise.js";
import type { Operand, Rows } from "../../ops/rows.js";
import { isSparse, joinPieces, takeRows } from "../../ops/rows.js";
import { keyOf } from "../../random.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { backend } from "../../tensor/active.js";
import type { Tensor } from "../../tensor/tensor.js";
import { tensor, tidy } from "../../tensor/tensor.js";
import { checkDescription, checkEdgeEncoders, inputWidth, need } from "../description-check.js";
import type { SubgraphDescription } from "./description.js";
import { unpackSubgraphModel } from "./description.js";
import type { SubgraphBatch } from "./inputs.js";
import { EXAMPLE, layoutOf, madeWidths } from "./layout.js";

/** It keeps the standardised inputs beside them from drowning them, and makes them learn that much faster. */
const LINK_EMBEDDING_SCALE = 10;

const encodedWidthOf = (encoder?: Encoder): number => totalWidth(encoder?.columns ?? []);

export interface SubgraphModel {
  model: Model;
  /** The widths of its outputs, and of an edge example's own inputs. */
  outputs: number;
  exampleInputs: number;
  /** By node type, where it learns embeddings. */
  embeddings: Record<string, Tensor>;
  /** Those of them that have columns too. Training hides some of their embeddings, as a new node's are. */
  hiding: string[];
  /** What embeddings are multiplied by as they are read. */
  embeddingScale: number;
  /** The type whose embeddings are no input, and follow its outputs instead: that of a list's items. */
  appended?: string;
}

/** It needs no data. `counts` are those of the types that learn embeddings, whose rows start at zero. */
export function createSubgraphModel(
  description: SubgraphDescription,
  counts: (type: string) => number,
  params: Params,
): SubgraphModel {
  const { spec, encoders, edgeEncoders = {}, history, head } = description;
  const layout = layoutOf(description);
  const made = madeWidths(layout, history);
  const embeddings: SubgraphModel["embeddings"] = {};
  const inputs: Record<string, number> = {};
  for (const type of layout.types) {
    const { embedding = 0 } = featuresOf(spec, type);
    if (embedding > 0) embeddings[type] = params.filled(embeddingName(type), [counts(type), embedding], 0);
    inputs[type] = (type === spec.task.itemType ? 0 : embedding) + encodedWidthOf(encoders[type]) + made[type];
  }
  const edgeInputs = Object.fromEntries(
    layout.channels.map((channel) => [
      relationKey(channel),
      encodedWidthOf(edgeEncoders[channel.table]) + made[relationKey(channel)],
    ]),
  );
  // The rows of an example's two nodes go on to a head or a decoder.
  const headless = layout.ends.length > 1;
  const outputs = headless || !head ? stateWidth(spec.model) : head.names.length;
  const relations = layout.channels.map(({ src, name, dst }) => ({ src, name, dst }));
  const shape = { inputs, relations, edgeInputs, outputs, read: [...new Set(layout.ends)], headless };
  return {
    model: createModel(spec.model, shape, headless ? params.scope("", { inner: true }) : params),
    outputs,
    exampleInputs: layout.examples === undefined ? 0 : encodedWidthOf(edgeEncoders[layout.examples]) + made[EXAMPLE],
    embeddings,
    hiding: Object.keys(embeddings).filter((type) => featuresOf(spec, type).columns.length > 0),
    embeddingScale: layout.ranksLinks ? LINK_EMBEDDING_SCALE : 1,
    appended: spec.task.itemType,
  };
}

function checkSummaries({ history, encoders, spec }: SubgraphDescription): void {
  for (const { type, table, path, averaged, forecast } of history.summaries ?? []) {
    const steps = path.map((key) => history.relations.find((relation) => relationKey(relation) === key));
    const tables = [table, ...steps.map((step) => step?.dst)];
    const leadsUp = steps.every((step, hop) => step?.reference && step.src === tables[hop]) && tables.at(-1) === type;
    need(leadsUp && Object.hasOwn(encoders, table), `Its summary of "${table}" follows no references to "${type}".`);
    const width = totalWidth(encoders[table].columns);
    need(
      averaged.every((place) => place < width) && (!forecast || spec.task.forecast?.table === table),
      `Its summary of "${table}" reads inputs that it does not have.`,
    );
  }
}

/** Builds a file's model on `params`, or throws. */
export function checkSubgraphFile(
  file: TensorFile,
  params: Params,
): SubgraphModel & { description: SubgraphDescription } {
  const description = unpackSubgraphModel(file);
  checkDescription(description);
  checkEdgeEncoders(description);
  const { history, spec, encoders, relations = [] } = description;
  for (const [type, encoder] of Object.entries(encoders)) inputWidth(type, encoder);
  need(
    `${history.relations.map(relationKey)}` === `${relations.map(relationKey)}`,
    "Its two lists of relations differ.",
  );
  need(
    history.timed === (spec.task.asOf === "own"),
    "Its task and its inputs disagree on whether examples have times.",
  );
  checkSummaries(description);
  need(spec.sampler.fanouts?.length === spec.model.layers, "It has no fanout for each layer.");
  for (const [name, width] of Object.entries(madeWidths(layoutOf(description), history)))
    need(history.scales[name]?.length === width, `The scales of "${name}" do not fit its inputs.`);
  const counts = (type: string): number => file.tensors[embeddingName(type)]?.shape[0] ?? 0;
  return { ...createSubgraphModel(description, counts, params), description };
}

/** Which row of its type's embeddings a node has, or −1 if training did not see it. */
export type EmbeddingRow = (type: string, node: number) => number;

export interface FetchedSubgraph extends Fetched {
  /** The last stage's input and output. Call it on the tape, or inside `tidy`. */
  run(dropoutKey?: number): Forward;
}

/** Learned rows enter the tape as a copy of the distinct ones in use, which keeps their gradient sparse. */
export function fetchSubgraph(
  { model, embeddings, hiding, embeddingScale, appended }: SubgraphModel,
  batch: SubgraphBatch,
  rowOf: EmbeddingRow,
): FetchedSubgraph {
  const learned: Fetched["learned"] = new Map();
  const spreads: Record<string, Operand> = {};
  for (const [type, table] of Object.entries(embeddings)) {
    const { nodes } = batch.rows[type];
    const places = new Map<number, number>();
    const offsets = new Int32Array(nodes.length + 1);
    const sources: number[] = [];
    for (const [i, node] of nodes.entries()) {
      const row = rowOf(type, node);
      if (row >= 0 && row < table.shape[0]) {
        if (!places.has(row)) places.set(row, places.size);
        sources.push(places.get(row) ?? 0);
      }
      offsets[i + 1] = sources.length;
    }
    const rows = Int32Array.from(places.keys());
    const values = takeRows(table, rows);
    learned.set(embeddingName(type), { values, rows });
    spreads[type] = {
      rows: values,
      count: nodes.length,
      edges: { offsets, sources: Int32Array.from(sources), sourceCount: rows.length, mean: false },
    };
  }

  function inputOf(values: Float32Array | SparseRows, type: string, dropoutKey?: number): Rows {
    const count = batch.rows[type].nodes.length;
    const stored = values instanceof Float32Array ? { table: tensor(values, [count, batch.widths[type]]) } : values;
    if (!(type in spreads) || type === appended) return stored;
    let rows = embedded(type, count);
    if (dropoutKey !== undefined && hiding.includes(type)) rows = withZeroRows(rows, keyOf(dropoutKey, "hidden", type));
    return isSparse(stored) ? joinPieces([rows, stored]) : concat([rows, stored.table]);
  }
  /** Of the type's first `count` rows. */
  function embedded(type: string, count: number): Tensor {
    const spread = linearSum([[{}, spreads[type]]]);
    return embeddingScale === 1 && count === spread.shape[0]
      ? spread
      : pointwise(spread, count, { scale: embeddingScale });
  }
  function run(dropoutKey?: number): Forward {
    const result = forward(
      model,
      batch.blocks,
      mapTypes(batch.inputs, (values, type) => inputOf(values, type, dropoutKey)),
      dropoutKey,
    );
    if (appended === undefined) return result;
    const rows = result.outputs[appended];
    return { ...result, outputs: { ...result.outputs, [appended]: concat([rows, embedded(appended, rows.shape[0])]) } };
  }
  return {
    input: {},
    learned,
    metrics: () => ({}),
    run,
    dispose() {
      for (const { values } of learned.values()) values.dispose();
    },
  };
}

/** Runs a fetched batch without a gradient, and frees all that it took. `read` must copy what it keeps to the host. */
export function inferSubgraph<T>(
  fetched: FetchedSubgraph,
  { blocks }: SubgraphBatch,
  read: (forward: Forward) => T,
): T {
  let result: T | undefined;
  try {
    tidy(() => {
      result = read(fetched.run());
    });
    return result as T;
  } finally {
    fetched.dispose();
    backend().device?.release(blocks);
  }
}
