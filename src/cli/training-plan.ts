// What `train` will ask for, checked before any server starts or any byte is sent.
import type { Static, TSchema } from "typebox";
import { check } from "../api/validation.js";
import { DatasetOptions } from "../spec/dataset-options.js";
import { TrainRequest } from "../spec/job-request.js";
import { Problem } from "../spec/problem.js";
import type { FlagValues } from "./command.js";
import { fieldsFrom, JOB_FLAGS, UPLOAD_FLAGS } from "./request-flags.js";
import { UsageError } from "./settings.js";
import type { TrainingUpload } from "./training-data.js";
import { assignParts, namesDataset } from "./training-files.js";

export interface TrainingPlan {
  /** Files to upload, or the name of a dataset or a catalogue entry. */
  data: TrainingUpload | string;
  /** For a catalogue entry. */
  entryOptions?: DatasetOptions;
  job: Omit<TrainRequest, "dataset">;
}

function checked<Schema extends TSchema>(schema: Schema, fields: object): Static<Schema> {
  try {
    return check(schema, fields);
  } catch (error) {
    throw error instanceof Problem ? new UsageError(error.message) : error;
  }
}

export async function planTraining(operands: string[], flags: FlagValues): Promise<TrainingPlan> {
  const { dataset: _, ...job } = checked(TrainRequest, { ...fieldsFrom(JOB_FLAGS, flags, "spec"), dataset: "any" });
  const options = checked(DatasetOptions, fieldsFrom(UPLOAD_FLAGS, flags, "options")) as DatasetOptions;
  const base = flags.base as string | undefined;
  if (namesDataset(operands)) {
    if (base !== undefined) throw new UsageError(`--base is for files to upload, and there is no file ${operands[0]}.`);
    return { data: operands[0], entryOptions: Object.keys(options).length > 0 ? options : undefined, job };
  }
  return {
    data: { parts: await assignParts(operands, options), name: base ? undefined : job.name, base, options },
    job,
  };
}
