// A molecule's targets. Classes and labels are read as a node's are; numbers get offsets or logarithms, and an L1 loss.

import { quoted } from "../../../spec/defaults/options.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import type { NodeSet } from "../../graph/data.js";
import type { MoleculeAt } from "../../graph/stored-molecules.js";
import { errorOf } from "../../targets/bounds.js";
import { isRegression, targetNames } from "../../targets/defaults.js";
import { errorScorer } from "../../targets/error-scorer.js";
import { type Head, onLearnedScale, toLearnedScale } from "../../targets/head.js";
import { checkSameOutputs } from "../../targets/inherited-head.js";
import { flagTargets } from "../../targets/labels.js";
import { readTargets } from "../../targets/read.js";
import { checkValueCodes, fitHead, labelledStrata, rowErrors } from "../../targets/regression.js";
import {
  batchValues,
  readMatrix,
  rowOf,
  selectTargets,
  sideAt,
  type TargetMatrix,
} from "../../targets/target-matrix.js";
import type { NodeTargets, TargetColumns } from "../../targets/targets.js";
import { checkNoNegative, isLogged, zerosAsBounds } from "./logarithms.js";
import type { MoleculeDescription } from "./network.js";
import { fitOffsets, type Offsets, offsetOf } from "./offsets.js";

/** The relative precision of a stored target. */
const ROUNDING = 2 ** -24;

export interface GraphTargets extends NodeTargets {
  /** For regression, one for each target. */
  offsets: (Offsets | null)[];
  /** Those of several targets that the model has no output for, since no training molecule has a value. */
  untrained: string[];
}

export interface GraphTargetColumns extends Omit<TargetColumns, "fit"> {
  /** `elements` are those of the training molecules. */
  fit(trainRows: Int32Array, elements: number[]): GraphTargets;
}

/** The targets that have a training value, or else those of the stored model. */
function trainedTargets(
  matrix: TargetMatrix,
  trainRows: Int32Array,
  stored?: Head,
): { kept: TargetMatrix; untrained: string[] } {
  const { names, values } = matrix;
  const isKept = names.map((name, t) =>
    stored ? stored.names.includes(name) : trainRows.some((row) => !Number.isNaN(values[row * names.length + t])),
  );
  const places = [...names.keys()].filter((t) => isKept[t]);
  return {
    kept: places.length > 0 ? selectTargets(matrix, places) : matrix,
    untrained: names.filter((_, t) => !isKept[t]),
  };
}

interface Training {
  task: ColumnTask;
  moleculeAt: MoleculeAt;
  trainRows: Int32Array;
  elements: number[];
  origin?: MoleculeDescription;
}

function fitValues(
  matrix: TargetMatrix,
  { task, moleculeAt, trainRows, elements, origin }: Training,
): Omit<GraphTargets, "untrained"> {
  const { names, values, sides } = matrix;
  const width = names.length;
  checkSameOutputs({ kind: "values", names, mean: [], deviation: [] }, origin?.head);
  const stored = origin?.head.kind === "values" ? origin.head : undefined;
  const logs = names.map((name) => isLogged(task, name));
  const scale = logs.includes(true) ? { logs } : {};
  const learned = { ...matrix, values: values.map((value, i) => toLearnedScale(scale, i % width, value)) };

  // Atoms add up to neither a bound nor a logarithm.
  const summable = (): Float64Array => values.map((value, i) => (sides?.[i] || logs[i % width] ? Number.NaN : value));
  const offsets = origin?.offsets ?? fitOffsets({ names, values: summable() }, moleculeAt, trainRows, elements);
  const offset = (row: number, t: number): number => (offsets[t] ? offsetOf(offsets[t], moleculeAt(row).elements) : 0);
  const rests = learned.values.map((value, i) => value - offset(Math.floor(i / width), i % width));
  const head = stored ?? { ...fitHead({ ...matrix, values: rests }, trainRows), ...scale };
  const whole = { ...fitHead(learned, trainRows, stored), ...scale };
  for (let t = 0; t < width && !origin; t++) {
    // Where the offsets leave nothing, the outputs must count for next to nothing.
    const least = ROUNDING * whole.deviation[t];
    const fits = (row: number): boolean =>
      !(Math.abs(errorOf(head.mean[t], rests[row * width + t], sideAt(matrix, row, t))) > least);
    if (offsets[t] && trainRows.every(fits)) head.deviation[t] = least;
  }
  const standardise = (row: number, into: Float32Array): void => {
    for (let t = 0; t < width; t++) into[t] = (rests[row * width + t] - head.mean[t]) / head.deviation[t];
  };
  function sidesOf(rows: Int32Array): { sides?: Int8Array } {
    if (!sides) return {};
    const found = new Int8Array(rows.length * width).map((_, i) =>
      sideAt(matrix, rows[Math.floor(i / width)], i % width),
    );
    return found.some(Boolean) ? { sides: found } : {};
  }
  return {
    head,
    offsets,
    loss: (rows) => ({ kind: "absolute", ...batchValues(rows, width, standardise), ...sidesOf(rows) }),
    scorer: () => errorScorer(matrix, head, "absolute", offset),
    constantScorer: () => [errorScorer(matrix, whole, "absolute"), new Float32Array(width)],
    truth: (row) => rowOf(learned, row),
    side: (row, t) => sideAt(matrix, row, t),
    offset,
    errors: (row, outputs) =>
      rowErrors(
        learned,
        whole,
        row,
        outputs && names.map((_, t) => onLearnedScale(head, t, outputs[t]) + offset(row, t)),
      ),
  };
}

export function readGraphTargets(
  nodes: NodeSet,
  task: ColumnTask,
  moleculeAt: MoleculeAt,
  origin?: MoleculeDescription,
): GraphTargetColumns {
  const columns = targetNames(task);
  if (!isRegression(task) && columns.length === 1) {
    const { fit, ...classes } = readTargets(nodes, task, origin?.head);
    return { ...classes, fit: (trainRows) => ({ ...fit(trainRows), offsets: [], untrained: [] }) };
  }
  const matrix = readMatrix(nodes, columns, task.unlabelled);
  if (!isRegression(task)) {
    // Each assay is ranked, whatever the metric.
    const settings = { ...task, metric: "auc" };
    return {
      strata: flagTargets(matrix, settings).strata,
      fit(trainRows) {
        const { kept, untrained } = trainedTargets(matrix, trainRows, origin?.head);
        const targets = flagTargets(kept, settings).fit(trainRows);
        checkSameOutputs(targets.head, origin?.head);
        return { ...targets, offsets: [], untrained };
      },
    };
  }
  checkNoNegative(matrix, task);
  return {
    strata: labelledStrata(matrix, nodes.count),
    checkCodes: () => checkValueCodes(matrix),
    fit(trainRows, elements) {
      const { kept, untrained } = trainedTargets(matrix, trainRows, origin?.head);
      const positive = zerosAsBounds(kept, task, trainRows);
      return { ...fitValues(positive, { task, moleculeAt, trainRows, elements, origin }), untrained };
    },
  };
}

const MOST_NAMED = 5;

export function untrainedWarnings({ untrained }: GraphTargets): string[] {
  if (untrained.length === 0) return [];
  const others = untrained.length > MOST_NAMED ? ` and ${untrained.length - MOST_NAMED} more` : "";
  const finding = `The model does not predict ${quoted(untrained.slice(0, MOST_NAMED), ", ")}${others}, for which none of its training molecules has a value.`;
  return [`${finding} Add some to the training part, and train a new model.`];
}
