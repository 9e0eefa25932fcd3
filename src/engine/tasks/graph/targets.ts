// A molecule's targets. Classes and labels are read as a node's are; numbers get offsets and an L1 loss.

import type { ColumnTask } from "../../../spec/job-spec.js";
import type { NodeSet } from "../../graph/data.js";
import { isRegression, targetNames } from "../../targets/defaults.js";
import { inOwnUnit } from "../../targets/head.js";
import { readTargets } from "../../targets/read.js";
import { checkValueCodes, errorScorer, fitHead, headFor, labelledStrata, rowErrors } from "../../targets/regression.js";
import { batchValues, readMatrix } from "../../targets/target-matrix.js";
import type { NodeTargets, TargetColumns } from "../../targets/targets.js";
import type { MoleculeDescription } from "./network.js";
import { fitOffsets, type Offsets, offsetOf } from "./offsets.js";
import type { MoleculeAt } from "./stored.js";

/** The relative precision of a stored target. */
const ROUNDING = 2 ** -24;

export interface GraphTargets extends NodeTargets {
  /** For regression, one for each target. */
  offsets: (Offsets | null)[];
}

export interface GraphTargetColumns extends Omit<TargetColumns, "fit"> {
  /** `elements` are those of the training molecules. */
  fit(trainRows: Int32Array, elements: number[]): GraphTargets;
}

export function readGraphTargets(
  nodes: NodeSet,
  task: ColumnTask,
  moleculeAt: MoleculeAt,
  origin?: MoleculeDescription,
): GraphTargetColumns {
  if (!isRegression(task)) {
    const { fit, ...columns } = readTargets(nodes, task, origin?.head);
    return { ...columns, fit: (trainRows) => ({ ...fit(trainRows), offsets: [] }) };
  }
  const matrix = readMatrix(nodes, targetNames(task), task.unlabelled);
  const { names } = matrix;
  const width = names.length;
  return {
    strata: labelledStrata(matrix, nodes.count),
    checkCodes: () => checkValueCodes(matrix),
    fit(trainRows, elements) {
      const offsets = origin?.offsets ?? fitOffsets(matrix, moleculeAt, trainRows, elements);
      const offset = (row: number, t: number): number =>
        offsets[t] ? offsetOf(offsets[t], moleculeAt(row).elements) : 0;
      const rests = matrix.values.map((value, i) => value - offset(Math.floor(i / width), i % width));
      const head = headFor({ names, values: rests }, trainRows, origin?.head);
      const whole = fitHead(matrix, trainRows);
      for (let t = 0; t < width && !origin; t++) {
        // Where the offsets leave nothing, the outputs must count for next to nothing.
        const exact =
          offsets[t] &&
          trainRows.every((row) => !(Math.abs(rests[row * width + t] - head.mean[t]) > ROUNDING * whole.deviation[t]));
        if (exact) head.deviation[t] = ROUNDING * whole.deviation[t];
      }
      const standardise = (row: number, into: Float32Array): void => {
        for (let t = 0; t < width; t++) into[t] = (rests[row * width + t] - head.mean[t]) / head.deviation[t];
      };
      return {
        head,
        offsets,
        loss: (rows) => ({ kind: "absolute", ...batchValues(rows, width, standardise) }),
        scorer: () => errorScorer(matrix, head, "absolute", offset),
        constantScorer: () => [errorScorer(matrix, whole, "absolute"), new Float32Array(width)],
        errors: (row, outputs) =>
          rowErrors(
            matrix,
            whole,
            row,
            outputs && names.map((_, t) => inOwnUnit(head, t, outputs[t]) + offset(row, t)),
          ),
      };
    },
  };
}
