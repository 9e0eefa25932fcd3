// What the tasks share whose model is a network on the dataset's graph.

import type { JobResult } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { fitEdgeEncoders } from "../features/edge-inputs.js";
import type { Features } from "../features/encode.js";
import { fitEncoders } from "../features/encoder.js";
import { edgeCount, nodeCount } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import type { Withheld } from "../graph/drawable.js";
import type { Partition } from "../graph/partition/partition.js";
import { readsEdges } from "../models/create.js";
import { unpackModel } from "../network/model-file.js";
import type { ModelDescription, Network } from "../network/network.js";
import { gatherValues } from "../ranks/ranks.js";
import { readsWholeGraph } from "../samplers/kinds.js";
import type { ProcessGroup } from "../samplers/shard.js";
import type { TensorFile } from "../storage/safetensors.js";
import { rememberLast } from "./remember.js";

/** Encoders, and the features that they have given so far, by node type or relation key. */
export interface EncodedInputs extends Pick<ModelDescription, "encoders" | "edgeEncoders" | "relations"> {
  encoded: Record<string, Features>;
}

/** Models that read the same columns in the same way share their inputs. Statistics come from `trainRows`, and from the edges that are not `withheld`. */
export function sharedInputs(
  data: GraphData,
  { trainRows, withheld }: { trainRows?: Int32Array; withheld?: Withheld },
): (spec: TrainSpec, origin?: TensorFile) => EncodedInputs {
  const inputsOf = rememberLast(
    (spec: Pick<TrainSpec, "features" | "task" | "split" | "preset">, origin?: TensorFile) => {
      const stored = origin && unpackModel(origin);
      return {
        encoders: stored?.encoders ?? fitEncoders(data, spec, trainRows),
        edgeEncoders: stored ? stored.edgeEncoders : fitEdgeEncoders(data, spec, withheld),
        relations: stored?.relations,
        encoded: {},
      };
    },
  );
  return ({ features, task, split, preset, model }, origin) => {
    const inputs = inputsOf(
      {
        features: { ...features, degree: features.degree ?? false, labels: false },
        task: { ...task, spreadResiduals: false },
        split,
        preset,
      },
      origin,
    );
    return readsEdges(model) ? inputs : { ...inputs, edgeEncoders: undefined };
  };
}

export function cacheWarnings({ description, features }: Network): string[] {
  const { runtime, sampler } = description.spec;
  const anyDense = Object.values(features).some(({ matrix }) => matrix.layout === "dense");
  if (!runtime.cacheSize || (anyDense && !readsWholeGraph(sampler))) return [];
  return ["cacheSize has no effect here: the cache holds dense features, for sampled batches."];
}

export function partitionResult(partition?: Partition): Pick<JobResult, "partition"> {
  if (!partition) return {};
  const { partitioner, parts, cut, reused } = partition;
  return { partition: { partitioner, parts, cut, reused } };
}

/** A collective call. */
export function shardResult({ ranks, shard }: ProcessGroup, { graph, features }: Network): Partial<JobResult> {
  if (!shard) return {};
  const featureBytes = Object.values(features).reduce(
    (sum, { matrix }) => sum + matrix.values.length * (matrix.layout === "sparse" ? 8 : 4),
    0,
  );
  const offsetBytes = graph.relations.reduce((sum, { offsets }) => sum + offsets.byteLength, 0);
  const bookBytes = 8 * nodeCount(graph, "sources");
  const own = gatherValues(ranks, 4 * edgeCount(graph) + featureBytes);
  const whole = own.reduce((sum, bytes) => sum + bytes, offsetBytes);
  return {
    ...partitionResult(shard.book.partition),
    heldShares: own.map((bytes) => (bytes + offsetBytes + bookBytes) / whole),
  };
}
