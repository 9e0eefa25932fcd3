// Reads the target columns as classes, sets of labels, or numbers.

import { holdsLabelSets } from "../../spec/cells.js";
import type { ColumnTask } from "../../spec/requests/task.js";
import type { NodeSet } from "../graph/data.js";
import { classTargets } from "./classes.js";
import { isRegression, targetNames } from "./defaults.js";
import type { Head } from "./head.js";
import { checkSameOutputs } from "./inherited-head.js";
import { labelCellTargets, labelMatrixTargets } from "./labels.js";
import { regressionTargets } from "./regression.js";
import { targetWidth } from "./target-matrix.js";
import type { TargetColumns } from "./targets.js";

function readColumns(nodes: NodeSet, task: ColumnTask, stored?: Head): TargetColumns {
  const columns = targetNames(task);
  if (isRegression(task)) return regressionTargets(nodes, task, stored);
  if (columns.length > 1 || targetWidth(nodes, columns[0]) > 1) return labelMatrixTargets(nodes, columns, task);
  const category = nodes.categories.find(({ name }) => name === columns[0]);
  return category && (stored ? stored.kind === "labels" : holdsLabelSets(category.values))
    ? labelCellTargets(category, task, stored)
    : classTargets(nodes, columns[0], task, stored);
}

/** With `stored`, the outputs keep the order and the scale that they have in that model. */
export function readTargets(nodes: NodeSet, task: ColumnTask, stored?: Head): TargetColumns {
  const { fit, ...columns } = readColumns(nodes, task, stored);
  return {
    ...columns,
    fit(trainRows) {
      const targets = fit(trainRows);
      checkSameOutputs(targets.head, stored);
      return targets;
    },
  };
}
