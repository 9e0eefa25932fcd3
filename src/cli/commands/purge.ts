import type { Holders } from "../../client/index.js";
import type { Command } from "../command.js";
import { CLIENT_FLAGS, type Session, withServer } from "../connection.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";

const holderLines = ({ datasets, models, jobs }: Holders): string[] => [
  ...jobs.map((id) => `Job ${id}`),
  ...models.map(({ name, version }) => `Model ${name}@${version}`),
  ...datasets.map(({ name, version }) => `Dataset ${name}@${version}`),
];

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
    if (yes && !/@\d+$|^ds_/.test(reference))
      throw new UsageError(`Name the version that is to stay, as in ${reference}@2.`);
    await withServer(invocation, { runsJobs: false }, async (session) => {
      const holders = await session.client.getHolders(reference, { signal: session.signal });
      const lines = holderLines(holders);
      if (yes) await deleteAll(session, holders);
      session.answer(holders, lines);
      if (lines.length === 0) note("Nothing of its past is left.");
      else note(yes ? "These were deleted." : "These may hold removed rows. Add --yes to delete them.");
      if (holders.untraced.length > 0)
        note(
          `These were made from something since deleted, and are left for you to judge: ${holders.untraced.join(", ")}`,
        );
    });
  },
};
