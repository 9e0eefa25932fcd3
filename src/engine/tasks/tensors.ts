// A model's output tensors under the Open Inference Protocol.

import { LABEL_SEPARATOR } from "../../spec/cells.js";
import type { TensorMetadata } from "../../spec/inference-protocol.js";
import type { Prediction } from "../../spec/prediction.js";
import type { TaskSpec } from "../../spec/requests/task.js";
import { isRegression } from "../targets/defaults.js";

export interface ServedModel {
  task: TaskSpec;
  classes: string[];
  /** Of a regression's values. */
  valueType: "FP32" | "FP64";
}

export interface OutputTensor extends TensorMetadata {
  /** The input that it answers; by default all. */
  only?: string;
  /** Sent only to a request that asks for it. */
  optional?: true;
  /** An item's cells. Those that it lacks become "" or NaN. Without this, the tensor is the model's classes. */
  row?(prediction: Prediction): (string | number | undefined)[] | undefined;
}

export const textTensor = (name: string, ...shape: number[]): TensorMetadata => ({ name, datatype: "BYTES", shape });
export const floatTensor = (name: string, ...shape: number[]): TensorMetadata => ({ name, datatype: "FP32", shape });

export const EMBEDDING_TENSOR: OutputTensor = {
  ...floatTensor("embedding", -1, -1),
  optional: true,
  row: ({ embedding }) => embedding,
};
/** A forecast's: its start and its end. */
export const WINDOW_TENSOR: OutputTensor = {
  ...textTensor("window", -1, 2),
  optional: true,
  row: ({ window }) => window && [window.from, window.to],
};
export const ERROR_TENSOR: OutputTensor = {
  ...textTensor("error", -1),
  optional: true,
  row: ({ error }) => error && [`${error.code}: ${error.detail}`],
};

/** Of a model that predicts columns. */
export function headTensors({ task, classes, valueType }: ServedModel): OutputTensor[] {
  const byClass = (field: "values" | "probabilities"): OutputTensor => ({
    ...floatTensor(field, -1, classes.length),
    row: (one) => classes.map((name) => one[field]?.[name]),
  });
  const extras: OutputTensor[] = [
    { ...textTensor("classes", classes.length), optional: true },
    ...(task.forecast ? [WINDOW_TENSOR] : []),
    EMBEDDING_TENSOR,
    ERROR_TENSOR,
  ];
  const ends = ["low", "high"].map(
    (name, end): OutputTensor => ({
      ...floatTensor(name, -1, classes.length),
      datatype: valueType,
      optional: true,
      row: ({ intervals }) => classes.map((target) => intervals?.[target]?.[end]),
    }),
  );
  if (isRegression(task)) return [{ ...byClass("values"), datatype: valueType }, ...extras, ...ends];
  const label: OutputTensor = {
    ...textTensor("label", -1),
    row: (one) => [one.label ?? one.labels?.join(LABEL_SEPARATOR)],
  };
  const set: OutputTensor = {
    ...textTensor("set", -1),
    optional: true,
    row: (one) => [one.set?.join(LABEL_SEPARATOR)],
  };
  return [label, byClass("probabilities"), ...extras, set];
}
