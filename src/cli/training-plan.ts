// What `train` will ask for, checked before any server starts or any byte is sent.
import type { Static, TSchema } from "#typebox";
import { check } from "../api/validation.js";
import { DatasetOptions } from "../spec/dataset-options.js";
import { TrainRequest } from "../spec/job-request.js";
import { Problem } from "../spec/problem.js";
import type { FlagValues } from "./command.js";
import { areLinkedTables, linkedParts, withFoldersOpened } from "./linked-files.js";
import { checkDatabaseUrl, isDatabaseUrl } from "./postgres/address.js";
import { DATABASE_FLAGS, fieldsFrom, JOB_FLAGS, UPLOAD_FLAGS } from "./request-flags.js";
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

export function checked<Schema extends TSchema>(schema: Schema, fields: object): Static<Schema> {
  try {
    return check(schema, fields);
  } catch (error) {
    throw error instanceof Problem ? new UsageError(error.message) : error;
  }
}

function checkForecastFlags(flags: FlagValues, job: TrainingPlan["job"]): void {
  const detail = Object.keys(JOB_FLAGS).find((flag) => flag in flags && JOB_FLAGS[flag].field.includes("forecast."));
  if (detail && !job.task?.forecast?.of) throw new UsageError(`--${detail} is a part of a --forecast. Give that too.`);
}

async function sourcesOf(
  operands: string[],
  flags: FlagValues,
  { task }: TrainingPlan["job"],
  options: DatasetOptions,
): Promise<Pick<TrainingUpload, "parts" | "database">> {
  const entity = task?.nodeType;
  const [url, ...otherUrls] = operands.filter(isDatabaseUrl);
  if (otherUrls.length > 0) throw new UsageError("There are several database URLs. Give one.");
  if (url) {
    checkDatabaseUrl(url);
    const parts = linkedParts(
      operands.filter((operand) => operand !== url),
      entity,
    );
    const table = Object.keys(parts).find((part) => !part.startsWith("labels"));
    if (table)
      throw new UsageError(`Only labels can go beside a database. If ${parts[table]} is, write labels= before it.`);
    return { parts, database: { url, entity, ...fieldsFrom(DATABASE_FLAGS, flags) } };
  }
  const speaksOfTables =
    "table" in flags || task?.forecast !== undefined || Object.keys(options).some((part) => part.startsWith("tables."));
  if (areLinkedTables(operands, speaksOfTables)) return { parts: linkedParts(operands, entity) };
  return { parts: await assignParts(withFoldersOpened(operands), options) };
}

export async function planTraining(operands: string[], flags: FlagValues): Promise<TrainingPlan> {
  const fields = fieldsFrom(JOB_FLAGS, flags, "spec");
  checkForecastFlags(flags, fields);
  const { dataset: _, ...job } = checked(TrainRequest, { ...fields, dataset: "any" });
  const options = checked(DatasetOptions, fieldsFrom(UPLOAD_FLAGS, flags, "options")) as DatasetOptions;
  const base = flags.base as string | undefined;
  const stray = operands.some(isDatabaseUrl) ? undefined : Object.keys(DATABASE_FLAGS).find((flag) => flag in flags);
  if (stray) throw new UsageError(`--${stray} chooses the tables of a postgres:// URL, and none is given.`);
  if (namesDataset(operands)) {
    if (base !== undefined) throw new UsageError(`--base is for files to upload, and there is no file ${operands[0]}.`);
    return { data: operands[0], entryOptions: Object.keys(options).length > 0 ? options : undefined, job };
  }
  const sources = await sourcesOf(operands, flags, job, options);
  if (sources.parts.molecules && flags.id !== undefined) {
    // Of molecules, --id names a column of their table.
    const { id, ...others } = options.nodes ?? {};
    options.nodes = others;
    if (Object.keys(others).length === 0) delete options.nodes;
    options.properties = { ...options.properties, id };
  }
  return { data: { ...sources, name: base ? undefined : job.name, base, options }, job };
}
