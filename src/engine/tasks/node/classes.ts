// One class for each node.
import { MAX_CLASSES } from "../../../spec/defaults/task.js";
import { unworkable } from "../../../spec/problem.js";
import type { NodeSet } from "../../graph/data.js";
import { argMax, logSumExp } from "../../ops/scalar.js";
import { viewArray } from "../../storage/arrays.js";
import { F1Counts } from "./f1.js";
import { readMatrix } from "./target-matrix.js";
import type { NodeTargets, TargetColumns } from "./targets.js";

/** The shortest text that reads back as this float32. */
function shortest(value: number): string {
  let digits = Number.isInteger(value) ? 17 : 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

/** A numeric column's distinct values serve as its classes. */
function readClasses(nodes: NodeSet, column: string): { names: string[]; codes: Int32Array } {
  const category = nodes.categories.find(({ name }) => name === column);
  if (category) return { names: category.values, codes: viewArray(category.codes, Int32Array) };

  const { values } = readMatrix(nodes, [column]);
  const distinct = values.toSorted().filter((value, i, all) => !Number.isNaN(value) && value !== all[i - 1]);
  if (distinct.length < 2 || distinct.length > MAX_CLASSES) {
    const detail = `Column "${column}" has ${distinct.length} distinct values; classification takes 2 to ${MAX_CLASSES}.`;
    throw unworkable("unusable-target", "/task/target", `${detail} Name another column in task.target.`);
  }
  const codeOf = new Map(Array.from(distinct, (value, code) => [value, code]));
  return { names: Array.from(distinct, shortest), codes: Int32Array.from(values, (value) => codeOf.get(value) ?? -1) };
}

export function classTargets(nodes: NodeSet, column: string): TargetColumns {
  const { names, codes } = readClasses(nodes, column);
  const targets: NodeTargets = {
    head: { kind: "classes", names },
    loss(rows) {
      const classes = new Int32Array(rows.length);
      let counted = 0;
      for (let i = 0; i < rows.length; i++) {
        classes[i] = rows[i] < 0 ? -1 : codes[rows[i]];
        if (classes[i] >= 0) counted++;
      }
      return { kind: "cross-entropy", classes, share: 1 / Math.max(counted, 1) };
    },
    scorer() {
      const counts = new F1Counts(names.length);
      let [loss, rows] = [0, 0];
      return {
        add(row, outputs) {
          const [actual, predicted] = [codes[row], argMax(outputs)];
          counts.add(actual, predicted === actual, true);
          if (predicted !== actual) counts.add(predicted, true, false);
          loss += logSumExp(outputs) - outputs[actual];
          rows++;
        },
        scores: () => ({ ...counts.scores(), loss: loss / rows }),
      };
    },
  };
  return { strata: codes, fit: () => targets };
}
