// The SE(3)-Transformer (Fuchs et al., 2020), with the weights of NVIDIA's unfused implementation.

import type { MoleculeBatch } from "../../graph/molecule.js";
import { attendToEdges, mapRuns, normalize } from "../../ops/equivariant.js";
import { computed, type Linear, linearSum } from "../../ops/linear-sum.js";
import type { Params } from "../../ops/params.js";
import { concat, reshape } from "../../ops/pointwise.js";
import { type Pooling, pool } from "../../ops/pool.js";
import { isRecording } from "../../tensor/tape.js";
import { type Tensor, tensor, tidy } from "../../tensor/tensor.js";
import { convolution, type Features, type Fiber } from "./convolution.js";
import { type Geometry, geometryMaker } from "./geometry.js";

export interface Se3Sizes {
  layers: number;
  degrees: number;
  channels: number;
  heads: number;
  channelsDiv: number;
  pooling: Pooling;
  norm: boolean;
  layerNorm: boolean;
}

type Module = (features: Features, geometry: Geometry) => Features;

const mapped = (linear: Linear, rows: Tensor, relu = false): Tensor =>
  linearSum([[linear, { rows, count: rows.shape[0] }]], relu ? { relu } : { relu: false });

/** Mixes each degree's channels by its weight. */
const mixed = (features: Features, weights: Tensor[], { atoms }: Geometry): Features =>
  mapRuns({
    rows: features,
    starts: [0, ...weights.map((_, l) => atoms * (l + 1) ** 2)],
    weights,
    biases: [],
    relu: false,
  });

/**
 * h' = project([Σ softmax(key · query) · value ‖ h]), where keys and values are a convolution's messages. Only the degrees
 * that h has get keys, and in the others h counts as zero.
 */
function attentionBlock(
  params: Params,
  input: Fiber,
  { degrees, channels, channelsDiv, heads, layerNorm }: Se3Sizes,
): Module {
  const width = channels / channelsDiv;
  const keyed = input.degrees;
  const inputs = Array.from({ length: degrees }, (_, l) => (l < keyed ? input.channels : 0));
  const outputs = inputs.map((count) => (count > 0 ? 2 * width : width));
  const toKeyValue = convolution(params.scope("to_key_value"), input, outputs, layerNorm);
  const toQuery = inputs.slice(0, keyed).map((count, l) => params.mixer(`to_query.weights.${l}`, width, count));
  const project = inputs.map((count, l) => params.mixer(`project.weights.${l}`, channels, width + count));
  const zeros = keyed < degrees ? params.constant([channels, input.channels], () => 0) : undefined;
  return (features, geometry) => {
    const queries = mixed(features, toQuery, geometry);
    const messages = toKeyValue(features, geometry);
    const attended = attendToEdges({ messages, queries, degrees, keyed, heads, incoming: geometry.incoming });
    const joined = concat([attended, computed({ rows: features, count: attended.shape[0] })]);
    const weights = project.map((weight, l) => (zeros && l >= keyed ? concat([weight, zeros]) : weight));
    return mixed(joined, weights, geometry);
  };
}

/** Each vector keeps its direction, and its length goes through a layer norm and a ReLU. */
function normBlock(params: Params, { degrees, channels }: Se3Sizes): Module {
  const scales = [params.filled("group_norm.weight", [degrees * channels], 1)];
  const shifts = [params.filled("group_norm.bias", [degrees * channels], 0)];
  return (rows) => normalize({ rows, scales, shifts, vectors: true });
}

/** A convolution to scalars, summed over the in-edges. The atom's own term counts once for each of them. */
function readout(params: Params, { degrees, channels, layerNorm }: Se3Sizes): Module {
  const toScalars = convolution(params, { degrees, channels }, [degrees * channels], layerNorm);
  const weight = params.mixer("to_kernel_self.0", degrees * channels, channels);
  return (features, geometry) => {
    const { atoms: count, incoming, loops } = geometry;
    const messages = reshape(toScalars(features, geometry), [incoming.sourceCount, degrees * channels]);
    return linearSum([
      [{ weight }, { rows: features, count, edges: loops }],
      [{}, { rows: messages, count, edges: incoming }],
    ]);
  };
}

/** The model in its parts. `inputs` is the number of an atom's features. */
export function se3Parts(sizes: Se3Sizes, { inputs, outputs }: { inputs: number; outputs: number }, params: Params) {
  const { layers, degrees, channels } = sizes;
  const modules: Module[] = [];
  const next = (): Params => params.scope(`transformer.graph_modules.${modules.length}`);
  for (let layer = 0; layer < layers; layer++) {
    modules.push(attentionBlock(next(), layer === 0 ? { degrees: 1, channels: inputs } : { degrees, channels }, sizes));
    if (sizes.norm) modules.push(normBlock(next(), sizes));
  }
  modules.push(readout(next(), sizes));
  const width = degrees * channels;
  const [first, second] = [params.linear("mlp.0", width, width), params.output(params.linear("mlp.2", width, outputs))];
  const head = (pooled: Tensor): Tensor => mapped(second, mapped(first, pooled, true));
  return { geometryOf: geometryMaker(degrees, params), modules, head };
}

/** Its results have a row for each molecule. It is to be called on the tape, or inside `tidy`. */
export function se3Transformer(
  sizes: Se3Sizes,
  shape: { inputs: number; outputs: number },
  params: Params,
): (batch: MoleculeBatch) => { outputs: Tensor; embeddings: Tensor } {
  const { geometryOf, modules, head } = se3Parts(sizes, shape, params);
  return (batch) => {
    const geometry = geometryOf(batch);
    let features: Features = tensor(batch.atomFeatures, [geometry.atoms, shape.inputs]);
    for (const module of modules) {
      const before = features;
      features = isRecording() ? module(before, geometry) : tidy(() => module(before, geometry));
    }
    const embeddings = pool(features, batch.starts, sizes.pooling);
    return { outputs: head(embeddings), embeddings };
  };
}
