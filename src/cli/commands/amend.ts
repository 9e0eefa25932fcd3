import type { DatasetOptions } from "../../client/index.js";
import type { Command } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { checkFile } from "../files.js";
import { datasetLines } from "../reports/records.js";
import { fieldsFrom, REMOVAL_FLAGS, UPLOAD_FLAGS } from "../request-flags.js";
import { UsageError } from "../settings.js";
import { upload } from "../training-data.js";

const OPTION_FLAGS = { ...REMOVAL_FLAGS, ...UPLOAD_FLAGS };

/** Paths by part. A file's part is never guessed, since a list to remove would pass for rows to add. */
function namedParts(operands: string[]): Record<string, string[]> {
  const parts = new Map<string, string[]>();
  for (const operand of operands) {
    const [, part, file] = /^([^=]+)=(.+)$/s.exec(operand) ?? [];
    if (!part) throw new UsageError(`Say what ${operand} is, as in remove.customers=${operand} or nodes=${operand}.`);
    checkFile(file);
    parts.set(part, [...(parts.get(part) ?? []), file]);
  }
  return Object.fromEntries(parts);
}

export const amend: Command = {
  summary: "make a dataset's next version, with rows removed, corrected or added",
  operands: ["DATASET", "PART=FILE..."],
  examples: [
    "amend shop remove.customers=ids.csv",
    "amend payments remove.edges=wrong.csv edges=right.csv",
    "amend shop tables.customers=no-phones.csv --blank-cells clear",
  ],
  flags: {
    ...OPTION_FLAGS,
    options: { value: "JSON|FILE", help: "any other options of the upload; flags override them" },
    ...CLIENT_FLAGS,
  },
  async run(invocation) {
    const [base, ...operands] = invocation.operands;
    const parts = namedParts(operands);
    const options = fieldsFrom(OPTION_FLAGS, invocation.flags, "options") as DatasetOptions;
    await withServer(invocation, { runsJobs: false }, async (session) => {
      const dataset = await upload(session, { parts, base, options });
      session.answer(dataset, datasetLines(dataset));
    });
  },
};
