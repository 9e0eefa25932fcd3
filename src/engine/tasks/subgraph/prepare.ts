// Reads and splits examples that each read a subgraph.

import { timeColumnOf } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import { totalCount } from "../../../spec/sums.js";
import { parseDuration } from "../../../spec/times.js";
import { unpackModel } from "../../network/model-file.js";
import { allTrained, partsOfNodes } from "../../splits/nodes.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { columnTask } from "../../targets/defaults.js";
import { readTargets } from "../../targets/read.js";
import { classWarnings, giveawayWarnings } from "../../targets/warnings.js";
import { unseenColumns } from "../comparison/columns.js";
import { timingOf, unseenRows } from "../comparison/unseen.js";
import type { Examples, TaskSetting } from "../definition.js";
import { rememberLast } from "../remember.js";
import { noValidationWarnings } from "../task.js";
import { isTimed } from "./defaults.js";
import type { ExampleRows } from "./examples.js";
import { checkLinked, exampleLines, judgedStrata } from "./examples.js";
import { findGiveaways, type Giveaways } from "./giveaways/find.js";
import { SharedIndexes } from "./shared-indexes.js";
import type { ExampleKind } from "./task.js";
import { createSubgraphTask, sourceOf } from "./task.js";

/** A baseline indexes the edges anew, which for more of them is much of a job's time. */
const MOST_BASELINE_EDGES = 20_000_000;

export function prepareSubgraphExamples(
  prepared: TrainSpec,
  setting: TaskSetting,
  rows: ExampleRows,
  kind: ExampleKind,
): Examples {
  const { dataset } = setting;
  const { table } = rows;
  const columnsOf = rememberLast((task: ColumnTask, origin?: TensorFile) =>
    readTargets(table, task, origin && unpackModel(origin).head),
  );
  const { strata: labelled, checkCodes } = columnsOf(columnTask(prepared), setting.origin);
  const strata = judgedStrata(labelled, prepared, dataset.graph, rows);
  const dealt = kind.split(table, strata);
  const split = setting.trainsOnAll ? allTrained(dealt) : dealt;
  const edges = totalCount(dataset.graph.relations);
  const shared = new SharedIndexes(sourceOf(dataset, setting.scratchFolder));
  const parts = partsOfNodes(split, table.count);
  let giveaways: Giveaways | undefined;
  return {
    trainCount: split.train.length,
    means: edges > 0 && edges <= MOST_BASELINE_EDGES ? "history" : undefined,
    meansObstacle:
      edges > MOST_BASELINE_EDGES
        ? `It would index all ${edges} edges again, and does so for at most ${MOST_BASELINE_EDGES}.`
        : undefined,
    parts,
    unseen(seen) {
      const { task } = prepared;
      const column = isTimed(task) || prepared.split.kind === "time" ? timeColumnOf(table, prepared.split) : undefined;
      // A forecast's parts already lie a window apart.
      const timing = timingOf(table, column, task.forecast ? 0 : parseDuration(task.labelDelay));
      const targets = columnsOf(columnTask(prepared), setting.origin).fit(split.train);
      return unseenColumns(unseenRows(parts, seen, timing), targets, kind.ask);
    },
    check() {
      if (!prepared.task.unlabelled) checkCodes?.();
      checkLinked(prepared, dataset.graph, rows, split);
    },
    splitTable: () =>
      exampleLines(dataset, columnTask(prepared), rows, split, kind.idHeaders, timeColumnOf(table, prepared.split)),
    build(spec, options) {
      const targets = columnsOf(columnTask(spec), options.origin).fit(split.train);
      // A stored model says what it leaves out, and a baseline leaves out what the job does.
      if (!options.origin) giveaways ??= findGiveaways(prepared, dataset.graph, rows, split.train, targets);
      const { omitted, warnings = [] } = giveaways ?? {};
      const listed = (rows.ends.length > 1 ? spec.features.edgeColumns : spec.features.columns) ?? [];
      const columns = listed.filter((name) => !omitted?.columns[table.name]?.includes(name));
      const field = rows.ends.length > 1 ? "features.edgeColumns" : "features.columns";
      return {
        ...createSubgraphTask(spec, shared, options, { rows, split, targets, kind, omitted }),
        warnings: () => [
          ...noValidationWarnings(split.val.length, kind.items),
          ...warnings,
          ...classWarnings(targets, strata, split),
          ...giveawayWarnings(table, { ...spec, features: { ...spec.features, columns } }, split.train, targets).map(
            (warning) => warning.replace("training nodes", `training ${kind.items}`).replace("features.columns", field),
          ),
        ],
      };
    },
  };
}
