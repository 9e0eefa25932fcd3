// A checkpoint is a model file of the best weights so far, plus what it takes to go on. It needs no generator state.
import { type HostTensors, readTensorFile, type TensorFile, underPrefix, withPrefix } from "../storage/safetensors.js";
import type { Cursor } from "./schedule.js";
import type { Best } from "./stopping.js";
import type { BlockSizes, LossTally } from "./tallies.js";
import type { RunningMoments } from "./vertex-limit.js";

export interface TrainingState {
  step: number;
  cursor: Cursor;
  seconds: number;
  firstLoss?: number;
  best?: Best;
  /** Of the current epoch. */
  losses: LossTally;
  /** Summed over the run's batches. */
  sampled: BlockSizes;
  /** Of the batches since the batch size last changed. */
  inputVertices: RunningMoments;
}

export interface Checkpoint {
  state: TrainingState;
  /** The best weights, or the current ones where there are none yet or the job keeps the last. */
  kept: HostTensors;
  weights: HostTensors;
  optimizer: HostTensors;
}

const STATE = "nodewise.state";

export function packCheckpoint(model: TensorFile, { state, weights, optimizer }: Checkpoint): TensorFile {
  return {
    metadata: { ...model.metadata, [STATE]: JSON.stringify(state) },
    tensors: {
      ...model.tensors,
      ...withPrefix(`${STATE}.weights.`, weights),
      ...withPrefix(`${STATE}.optimizer.`, optimizer),
    },
  };
}

export const readTrainingState = (file: string): TrainingState =>
  JSON.parse(readTensorFile(file, { metadataOnly: true }).metadata[STATE]);

export function unpackCheckpoint({ metadata, tensors }: TensorFile): Checkpoint {
  const weights = underPrefix(`${STATE}.weights.`, tensors);
  return {
    state: JSON.parse(metadata[STATE]),
    kept: Object.fromEntries(Object.keys(weights).map((name) => [name, tensors[name]])),
    weights,
    optimizer: underPrefix(`${STATE}.optimizer.`, tensors),
  };
}
