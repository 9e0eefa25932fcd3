// Opens a train job's dataset, and reads and splits its examples.

import { openDataset } from "../../datasets/store/open.js";
import { memberFiles } from "../../engine/network/ensemble-file.js";
import { packEarlierSplit } from "../../engine/splits/record.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import type { Examples, TaskSetting } from "../../engine/tasks/definition.js";
import { taskOf } from "../../engine/tasks/table.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";
import {
  lineageWarnings,
  packComparedSplit,
  readComparedSplit,
  readEarlierSplit,
  recordSplit,
  seenByAny,
} from "./lineage.js";
import { keptOrigin, readOrigin } from "./origin.js";
import { joinProcessGroup, partitionFolder } from "./process-group.js";
import { writeSplit } from "./split-file.js";

export interface Prepared {
  examples: Examples;
  /** The file of the model that the job starts from. */
  origin?: TensorFile;
  /** With `compare`, if it can be told: the most that either stored model saw of each example. */
  seen?: Uint8Array;
  /** What every model file and checkpoint of the job says of its split. */
  splitRecord: TensorFile;
  /** What a checkpoint needs besides, so that the job splits in the same way when it resumes. */
  resumption: TensorFile[];
  warnings: string[];
  /** The examples of all parts as the training part, and the record that says so. */
  allParts(spec: TrainSpec): Promise<Pick<Prepared, "examples" | "splitRecord">>;
}

/** It writes the job's split file too. */
export async function prepare(spec: TrainSpec, context: RunContext): Promise<Prepared> {
  const origin = await readOrigin(spec, context);
  const earlier = origin && (await readEarlierSplit(spec, context, origin));
  const compared = spec.compare === undefined ? undefined : await readComparedSplit(spec, context);
  const seen = compared && seenByAny(earlier ? [earlier, compared] : [compared]);
  const dataset = openDataset(context.datasetFolder, context.nodeTimes);
  const { ranks, shard } = joinProcessGroup(dataset.graph, spec.runtime, context);
  const setting: TaskSetting = {
    dataset,
    scratchFolder: context.scratchFolder,
    partitionFolder: partitionFolder(context),
    shard,
    origin: origin && memberFiles(origin)[0],
    // A search's other processes split the examples without any stored model.
    earlierParts: (spec.search ? undefined : seen) ?? earlier?.parts,
  };
  const examples = await taskOf(spec.task).prepare(spec, setting);
  if (ranks.rank === 0) writeSplit(context.outputFolder, examples.splitTable());
  if (!context.checkpointFile) examples.check?.();
  return {
    examples,
    origin,
    seen,
    splitRecord: await recordSplit(spec, context.datasetFolder, examples.parts, earlier),
    resumption: [
      ...(origin && earlier ? [packEarlierSplit(earlier), ...keptOrigin(spec, origin)] : []),
      ...(compared ? [packComparedSplit(compared)] : []),
    ],
    warnings: lineageWarnings(spec, examples.parts, earlier),
    async allParts(trained) {
      const all = await taskOf(spec.task).prepare(trained, { ...setting, trainsOnAll: true });
      return { examples: all, splitRecord: await recordSplit(spec, context.datasetFolder, all.parts, earlier) };
    },
  };
}
