// A model is written once, as an input map, layers and an output map. forward.ts runs it, for training and inference alike.

import type { Block, BlockRelation, RelationName } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import type { Indices } from "../native/operands.js";
import type { Rows, State } from "../ops/rows.js";
import type { Activation, Dropout } from "../tensor/kernels.js";
import type { Tensor } from "../tensor/tensor.js";

export interface StageContext {
  /** What the input map made, before dropout. Its first rows are the destinations' in every block. */
  first: State;
  /** The activation and dropout to fuse into this stage's last op. */
  activation(type: string): Activation;
  /** For dropout inside the stage, on rows in the order of the block's sources. Nothing outside training. */
  dropout(type: string, rate: number): Dropout | undefined;
}

export interface Stage {
  /** From the block's sources' state to its destinations'. */
  apply(block: Block, state: State, context: StageContext): Record<string, Tensor>;
  activation?: "relu" | "elu";
  /** The rate applied after the activation, in training. */
  dropout: number;
}

/** What a stage reads besides a node's own row: nothing, its neighbours' rows, or those and their degrees. */
export type Reach = "none" | "neighbours" | "degrees";

/** The two maps work on each node alone: their block has no edges, and its sources are its destinations. */
export interface Model {
  /** In training, hides part of a type's input, before any dropout. `ids` name the rows. */
  hideInput?(rows: Rows, type: string, key: number, ids?: Indices): Rows;
  inputDropout?: number;
  input?: Stage;
  layers: Stage[];
  output?: Stage;
  /** Of its layers; by default "neighbours". It says how far a change to the graph is felt. */
  reach?: Reach;
}

/** A model's stages in the order in which they run. */
export function stagesOf({ input, layers, output, reach = "neighbours" }: Model): { stage: Stage; reach: Reach }[] {
  const map = (stage?: Stage): { stage: Stage; reach: Reach }[] => (stage ? [{ stage, reach: "none" }] : []);
  return [...map(input), ...layers.map((stage) => ({ stage, reach })), ...map(output)];
}

/** What a model is sized by. */
export interface ModelShape {
  /** The width of each node type's input. */
  inputs: Record<string, number>;
  relations: RelationName[];
  /** By relation key, the width of its edges' inputs, where messages carry any. */
  edgeInputs?: Record<string, number>;
  /** Those inputs, for a block's relation that does not bring them along. */
  edgeRows?(relation: BlockRelation): Rows;
  outputs: number;
  /** The types whose outputs are wanted; by default all. */
  read?: string[];
  /** The types whose inputs are learned embeddings and nothing else. */
  learned?: string[];
  /** By type, the width of the learned embedding that its input ends with, if it does. */
  learnedWidths?: Record<string, number>;
  /** The outputs are the state itself, which needs no output map. */
  headless?: boolean;
  /** The graph that sampled blocks come from, whose degrees some models read. */
  graph?: () => Graph;
}
