// Runs a model's stages over blocks, with what lies between them: activations, dropout and histories.

import { type Block, mapTypes } from "../graph/block.js";
import { pointwise, withDropout } from "../ops/pointwise.js";
import type { Rows, State } from "../ops/rows.js";
import { selectRows } from "../ops/rows.js";
import { keyOf } from "../random.js";
import type { Activation, Dropout } from "../tensor/kernels.js";
import type { RowPiece } from "../tensor/portable.js";
import { isRecording } from "../tensor/tape.js";
import { type Tensor, tidy } from "../tensor/tensor.js";
import { type Model, type Stage, stagesOf } from "./model.js";

export interface Forward {
  outputs: Record<string, Tensor>;
  /** The last stage's input, in the order of its block's sources. */
  embeddings: State;
  first: State;
}

/** Under GAS one block serves every layer, and the sources that are not destinations come from histories. */
export interface Halo {
  /** Those sources' rows of this layer's output. It is called before the layer is computed. */
  pull(layer: number): RowPiece;
  push(layer: number, rows: Tensor): void;
}

export interface Driving {
  halo?: Halo;
  /** For layers that are run apart from their input map. */
  first?: State;
  /** Is given each stage's output, which is then not freed. */
  keep?(state: State): void;
}

/** One layer, with the input map if it is the first and the output map if it is the last. */
export const layerAlone = ({ input, layers, output }: Model, layer: number): Model => ({
  input: layer === 0 ? input : undefined,
  layers: [layers[layer]],
  output: layer === layers.length - 1 ? output : undefined,
});

function withoutEdges(block: Block, side: "sources" | "destinations"): Block {
  const nodes = mapTypes(block.nodes, (own) => ({ ids: own.ids, sources: own[side], destinations: own[side] }));
  return { nodes, relations: [] };
}

/** The input map comes before layer 0, and the output map after the last layer. */
function blockOf({ layers }: Model, blocks: Block[], layer: number): Block {
  if (layer < 0) return withoutEdges(blocks[0], "sources");
  return layer < layers.length ? blocks[layer] : withoutEdges(blocks[blocks.length - 1], "destinations");
}

const isWhole = (block: Block): boolean => Object.values(block.nodes).every(({ ids }) => !ids);

/** A whole graph's state, narrowed to a block's sources. */
export function selectState(state: State, block: Block): State {
  return mapTypes(state, (rows, type) => {
    const { ids } = block.nodes[type];
    return ids ? selectRows(rows, ids) : rows;
  });
}

function dropoutOf(
  key: number | undefined,
  block: Block,
  type: string,
  rate: number,
  ...place: (string | number)[]
): Dropout | undefined {
  return key === undefined || rate === 0
    ? undefined
    : { rate, key: keyOf(key, ...place, type), ids: block.nodes[type].ids };
}

/**
 * Runs a model over one block for each layer, from the state of the first block's sources. Without a gradient, blocks
 * of the whole graph may be followed by smaller ones. Dropout is applied when there is a key for it.
 */
export function forward(
  model: Model,
  blocks: Block[],
  input: State,
  dropoutKey?: number,
  driving: Driving = {},
): Forward {
  const firstLayer = Number(Boolean(model.input));
  const stages = stagesOf(model).map(({ stage }, i): [Stage, Block] => [stage, blockOf(model, blocks, i - firstLayer)]);

  const shown = (rows: Rows, type: string): Rows =>
    dropoutKey === undefined || !model.hideInput
      ? rows
      : model.hideInput(rows, type, keyOf(dropoutKey, "hidden", type), blocks[0].nodes[type].ids);
  let state = mapTypes(input, (rows, type) =>
    withDropout(
      shown(rows, type),
      blocks[0].nodes[type].sources,
      dropoutOf(dropoutKey, blocks[0], type, model.inputDropout ?? 0, "input"),
    ),
  );
  let [first, embeddings] = [driving.first ?? input, state];
  let [outputs, mapped]: [Record<string, Tensor>, Tensor[]] = [{}, []];
  for (const [i, [stage, block]] of stages.entries()) {
    if (i > 0 && isWhole(stages[i - 1][1]) && !isWhole(block)) {
      [state, first] = [selectState(state, block), selectState(first, block)];
    }
    const layer = i - firstLayer;
    const halo = layer >= 0 && layer < model.layers.length - 1 ? driving.halo : undefined;
    const after = (type: string): Dropout | undefined => dropoutOf(dropoutKey, block, type, stage.dropout, i);
    // The first state and the histories take rows from before their dropout.
    const fused = stage.activation === "relu" && stage !== model.input && !halo;
    const context = {
      first,
      activation: (type: string): Activation =>
        stage.activation === "relu" ? { relu: true, dropout: fused ? after(type) : undefined } : { relu: false },
      dropout: (type: string, rate: number) => dropoutOf(dropoutKey, block, type, rate, i, "inside"),
    };
    const run = (): Record<string, Tensor> =>
      mapTypes(stage.apply(block, state, context), (rows) =>
        stage.activation === "elu" ? pointwise(rows, rows.shape[0], { elu: true }) : rows,
      );

    const [previous, pulled] = [outputs, halo?.pull(layer)];
    outputs = isRecording() ? run() : tidy(run);
    if (stage === model.input) [first, mapped] = [outputs, Object.values(outputs)];
    embeddings = state;
    outputs = mapTypes(outputs, (rows, type) => {
      halo?.push(layer, rows);
      const dropout = fused ? undefined : after(type);
      return dropout || pulled?.count ? pointwise(rows, rows.shape[0], { dropout }, pulled) : rows;
    });
    state = outputs;
    driving.keep?.(state);
    // Outside training, only the first state and two layers' rows need to exist at a time.
    if (isRecording() || driving.keep || i === stages.length - 1) continue;
    const needed = new Set([...Object.values(input), ...mapped, ...Object.values(outputs)]);
    for (const rows of Object.values(previous)) if (!needed.has(rows)) rows.dispose();
  }
  return { outputs, embeddings, first };
}
