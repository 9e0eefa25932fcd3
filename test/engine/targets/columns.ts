// Small node sets, and their targets as a task would read them.

import type { NodeSet } from "../../../src/engine/graph/data.js";
import { readTargets } from "../../../src/engine/targets/read.js";
import type { NodeTargets } from "../../../src/engine/targets/targets.js";
import type { ColumnTask } from "../../../src/spec/job-spec.js";

export const BLANK = Number.NaN;

/** Text makes a category, in which "" is a blank, and rows of numbers make a vector. */
type Cells = Record<string, string[] | number[] | number[][]>;

const isText = (cells: Cells[string]): cells is string[] => typeof cells[0] === "string";

function nodesOf(columns: Cells): NodeSet {
  const nodes: NodeSet = { name: "node", count: Object.values(columns)[0].length, numbers: [], categories: [] };
  for (const [name, cells] of Object.entries(columns)) {
    if (isText(cells)) {
      const values = [...new Set(cells)].filter((cell) => cell !== "");
      nodes.categories.push({ name, values, codes: Int32Array.from(cells, (cell) => values.indexOf(cell)) });
    } else {
      const values = Float32Array.from(cells.flat());
      const width = values.length / cells.length;
      nodes.numbers.push({ columns: [{ name, width }], matrix: { layout: "dense", values } });
    }
  }
  return nodes;
}

export function targetsOf(kind: ColumnTask["kind"], columns: Cells, trainRows = [0], target = Object.keys(columns)) {
  const { strata, fit } = readTargets(nodesOf(columns), { kind, target, nodeType: "node", metric: "loss" });
  return { strata: [...strata], ...fit(Int32Array.from(trainRows)) };
}

/** `outputs` are by row. */
export function scoresOf(targets: NodeTargets, outputs: Record<number, number[]>) {
  const scorer = targets.scorer();
  for (const [row, values] of Object.entries(outputs)) scorer.add(Number(row), Float32Array.from(values));
  return scorer.scores();
}
