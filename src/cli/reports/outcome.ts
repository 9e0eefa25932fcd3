import type { Job, Model } from "../../client/index.js";
import type { FlagValues } from "../command.js";
import type { Session } from "../connection.js";
import { note, shellWord } from "../terminal.js";
import { jobLines, referenceOf } from "./records.js";

/** The flags that decide which server a later command reaches. Keys and database addresses are not repeated. */
const PLACE_FLAGS = ["url", "host", "port", "data-dir"];

function predictCommand(model: Model, flags: FlagValues): string {
  // A model without classes ranks, and one that pools atoms reads molecules.
  const ofColumns = model.spec.task?.relation ? "--edges SRC DST --values JSON" : "ID...";
  const ofMolecules = model.spec.model?.degrees || model.spec.model?.cutoff ? "FILE.sdf" : "SMILES...";
  const items = model.classes.length === 0 ? "ID... --top-k 10" : model.spec.model?.pooling ? ofMolecules : ofColumns;
  const place = PLACE_FLAGS.flatMap((flag) => (flags[flag] ? [`--${flag}`, shellWord(`${flags[flag]}`)] : []));
  return ["nodewise predict", shellWord(referenceOf(model)), items, ...place].join(" ");
}

/** Tells how a job ended, in words and in the exit code. */
export async function reportOutcome({ client, signal, answer }: Session, job: Job, flags: FlagValues): Promise<void> {
  if (job.status !== "succeeded") {
    answer(job, []);
    note(...jobLines(job));
    process.exitCode = 1;
    return;
  }
  // The model may have been deleted since.
  const model = job.result?.model && (await client.getModel(job.result.model, { signal }).catch(() => undefined));
  answer(job, [...jobLines(job), ...(model ? ["", `Predict with: ${predictCommand(model, flags)}`] : [])]);
}
