import type { Holders } from "../../client/index.js";
import type { Command } from "../command.js";
import { CLIENT_FLAGS, type Session, withServer } from "../connection.js";
import { referenceOf } from "../reports/records.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";

const holderLines = ({ datasets, models, jobs }: Holders): string[] => [
  ...jobs.map((id) => `Job ${id}`),
  ...models.map((model) => `Model ${referenceOf(model)}`),
  ...datasets.map((dataset) => `Dataset ${referenceOf(dataset)}`),
];

/** What deleting does not reach. */
function remainderNotes({ related, sharesFiles, untraced }: Holders): string[] {
  const notes: string[] = [];
  if (related.length > 0) {
    const names = related.map(referenceOf).join(", ");
    notes.push(`These datasets share its past, and are left for you to amend and purge, or to delete: ${names}`);
  }
  if (untraced.length > 0)
    notes.push(`These were made from something since deleted, and are left for you to judge: ${untraced.join(", ")}`);
  if (sharesFiles) {
    notes.push(
      "Its own files may keep the old value of a corrected cell. To erase one, amend it again with --blank-cells clear, and purge that version.",
    );
  }
  return notes;
}

/** Newest first, so that what an interruption leaves can still be traced. The server refuses what is in use. */
async function deleteAll({ client, signal }: Session, { datasets, models, jobs }: Holders): Promise<void> {
  const routes = [
    ...jobs.map((id) => `/v1/jobs/${id}`),
    ...models.map(({ id }) => `/v1/models/${id}`),
    ...datasets.map(({ id }) => `/v1/datasets/${id}`),
  ];
  for (const route of routes) await client.request("DELETE", route, { signal });
}

export const purge: Command = {
  summary: "list or delete the earlier versions of a dataset, with their models and jobs",
  operands: ["DATASET"],
  examples: ["purge shop@2", "purge shop@2 --yes"],
  flags: { yes: { help: "delete them, for good; without it they are only listed" }, ...CLIENT_FLAGS },
  async run(invocation) {
    const [reference] = invocation.operands;
    const { yes } = invocation.flags;
    // A bare name may have moved on since the list was read.
    if (yes && !/@\d+$|^ds_[0-9a-f]{20}$/.test(reference))
      throw new UsageError(`Name the version that is to stay, as in ${reference}@2.`);
    await withServer(invocation, { runsJobs: false }, async (session) => {
      const holders = await session.client.getHolders(reference, { signal: session.signal });
      const lines = holderLines(holders);
      const inUse = `These are in use: ${holders.inUse.join(", ")}. Move or delete an alias, and cancel a job or let it end.`;
      if (yes && holders.inUse.length > 0) throw new Error(`Nothing was deleted. ${inUse}`);
      if (yes) await deleteAll(session, holders);
      session.answer(holders, lines);
      if (lines.length === 0) note("There is nothing to delete.");
      else note(yes ? "These were deleted." : "These may hold removed rows. Add --yes to delete them.");
      if (holders.inUse.length > 0) note(inUse);
      for (const remainder of remainderNotes(holders)) note(remainder);
    });
  },
};
