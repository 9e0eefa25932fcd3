// A model is written once, as an input map, layers and an output map. Training and inference both run it by `forward`.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Activation } from "../backends/kernels.js";
import { type Block, type Indices, mapTypes, type RelationName } from "../graph/block.js";
import { type Rows, selectRows } from "../ops/rows.js";
import { isRecording } from "../ops/tape.js";
import { keyOf } from "../random.js";

/** Rows by node type, in the order of a block's sources. */
export type State = Record<string, Rows>;

export interface StageContext {
  /** What the input map made. Its first rows are the destinations' in every block. */
  first: State;
  /** The stage's declared activation and dropout, for its last op to apply to that type's rows. */
  activation(type: string): Activation;
}

export interface Stage {
  /** From the block's sources' state to its destinations'. */
  apply(block: Block, state: State, context: StageContext): Record<string, Tensor>;
  relu: boolean;
  /** The rate applied after the ReLU, in training. */
  dropout: number;
}

/** The two maps work on each node alone: their block has no edges, and its sources are its destinations. */
export interface Model {
  input?: Stage;
  layers: Stage[];
  output?: Stage;
}

/** What a model is sized by. */
export interface ModelShape {
  /** The width of each node type's input. */
  inputs: Record<string, number>;
  relations: RelationName[];
  outputs: number;
}

export interface Forward {
  outputs: Record<string, Tensor>;
  /** The last stage's input, in the order of its block's sources. */
  embeddings: State;
}

function withoutEdges(block: Block, side: "sources" | "destinations"): Block {
  const nodes = mapTypes(block.nodes, (own) => ({ ids: own.ids, sources: own[side], destinations: own[side] }));
  return { nodes, relations: [] };
}

const isWhole = (block: Block): boolean => Object.values(block.nodes).every(({ ids }) => !ids);

/** A whole graph's state, narrowed to a block's sources. */
export function selectState(state: State, block: Block): State {
  return mapTypes(state, (rows, type) => {
    const { ids } = block.nodes[type];
    return ids ? selectRows(rows, ids) : rows;
  });
}

function activationOf({ relu, dropout }: Stage, key: number | undefined, ids?: Indices): Activation {
  if (!relu) return { relu };
  return { relu, dropout: key !== undefined && dropout > 0 ? { rate: dropout, key, ids } : undefined };
}

/**
 * Runs a model over one block for each layer, from the state of the first block's sources. Without a gradient, blocks
 * of the whole graph may be followed by smaller ones. Dropout is applied when there is a key for it.
 */
export function forward(model: Model, blocks: Block[], input: State, dropoutKey?: number): Forward {
  const stages = model.layers.map((layer, i): [Stage, Block] => [layer, blocks[i]]);
  if (model.input) stages.unshift([model.input, withoutEdges(blocks[0], "sources")]);
  if (model.output) stages.push([model.output, withoutEdges(blocks[blocks.length - 1], "destinations")]);

  let [state, first] = [input, input];
  let outputs: Record<string, Tensor> = {};
  let mapped: Tensor[] = [];
  for (const [i, [stage, block]] of stages.entries()) {
    if (i > 0) state = outputs;
    if (i > 0 && isWhole(stages[i - 1][1]) && !isWhole(block)) {
      [state, first] = [selectState(state, block), selectState(first, block)];
    }
    const activation = (type: string): Activation =>
      activationOf(stage, dropoutKey === undefined ? undefined : keyOf(dropoutKey, i, type), block.nodes[type].ids);
    const previous = outputs;
    outputs = stage.apply(block, state, { first, activation });
    if (stage === model.input) [first, mapped] = [outputs, Object.values(outputs)];
    // Outside training, only the first state and two layers' rows need to exist at a time.
    if (isRecording() || i === stages.length - 1) continue;
    const needed = new Set([...Object.values(input), ...mapped, ...Object.values(outputs)]);
    for (const rows of Object.values(previous)) if (!needed.has(rows)) rows.dispose();
  }
  return { outputs, embeddings: state };
}
