// One class for each node.
import { MAX_CLASSES } from "../../../spec/defaults/task.js";
import { unworkable } from "../../../spec/problem.js";
import { rowReader, selectColumns } from "../../features/columns.js";
import type { NodeSet } from "../../graph/data.js";
import { argMax, logSumExp } from "../../ops/scalar.js";
import { viewArray } from "../../storage/arrays.js";
import { F1Counts } from "./f1.js";
import type { NodeTargets } from "./targets.js";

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

  const values = new Float32Array(nodes.count);
  const read = rowReader(selectColumns(nodes, [column]));
  for (let row = 0; row < nodes.count; row++) read(row, (_, value) => values.fill(value, row, row + 1));
  const distinct = values.toSorted().filter((value, i, all) => !Number.isNaN(value) && value !== all[i - 1]);
  if (distinct.length < 2 || distinct.length > MAX_CLASSES) {
    const detail = `Column "${column}" has ${distinct.length} distinct values; classification takes 2 to ${MAX_CLASSES}.`;
    throw unworkable("unusable-target", "/task/target", `${detail} Name another column in task.target.`);
  }
  const codeOf = new Map(Array.from(distinct, (value, code) => [value, code]));
  return { names: Array.from(distinct, shortest), codes: Int32Array.from(values, (value) => codeOf.get(value) ?? -1) };
}

export function classTargets(nodes: NodeSet, column: string): NodeTargets {
  const { names, codes } = readClasses(nodes, column);
  return {
    head: { kind: "classes", names },
    strata: codes,
    loss: (rows) => ({ kind: "cross-entropy", classes: rows.map((row) => codes[row]), share: 1 / rows.length }),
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
}
