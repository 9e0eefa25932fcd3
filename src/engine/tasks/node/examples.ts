// A node task's examples: the labelled nodes of one type.

import type { TrainSpec } from "../../../spec/job-spec.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import type { GraphData } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { unpackModel } from "../../network/model-file.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { columnTask } from "../../targets/defaults.js";
import { readTargets } from "../../targets/read.js";
import type { Examples, TaskSetting } from "../definition.js";
import { sharedInputs } from "../networks.js";
import { rememberLast } from "../remember.js";
import { splitRows, unseenNodes } from "../rows.js";
import { createMeansTask } from "./neighbor-means.js";
import { createNodeTask } from "./task.js";

/** Evaluation would otherwise gather neighbours that nothing reads. */
function withoutEdges(data: GraphData): GraphData {
  const relations = data.relations.map(({ src, name, dst }) => {
    const offsets = new Float64Array(nodeSet(data, dst).count + 1);
    return { src, name, dst, count: 0, offsets, sources: new Int32Array(), numbers: [], categories: [] };
  });
  return { ...data, relations };
}

export function prepareNodes(prepared: TrainSpec, setting: TaskSetting): Examples {
  const { graph } = setting.dataset;
  const nodes = nodeSet(graph, prepared.task.nodeType);
  const columnsOf = rememberLast((task: ColumnTask, origin?: TensorFile) =>
    readTargets(nodes, task, origin && unpackModel(origin).head),
  );
  const columns = columnsOf(columnTask(prepared), setting.origin);
  const { split, ...examples } = splitRows(prepared, setting, columns);
  const inputsOf = sharedInputs(graph, { trainRows: split.train });
  return {
    ...examples,
    unseen: (seen) => unseenNodes(prepared, setting, examples.parts, seen, columns.fit(split.train)),
    means: graph.relations.some(({ dst, src, count }) => count > 0 && [dst, src].includes(nodes.name))
      ? "table"
      : undefined,
    build(spec, { ranks, origin, edgeless, readsMeans }) {
      const { strata, fit } = columnsOf(columnTask(spec), origin);
      const targets = fit(split.train);
      const data = edgeless ? withoutEdges(graph) : graph;
      const given = { data, split, strata, targets, inputs: inputsOf(spec, origin) };
      return readsMeans
        ? createMeansTask(spec, setting.scratchFolder, given)
        : createNodeTask(spec, setting, ranks, given);
    },
  };
}
