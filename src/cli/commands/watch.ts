import type { Command } from "../command.js";
import { CLIENT_FLAGS, withServer } from "../connection.js";
import { followJob } from "../progress.js";
import { reportOutcome } from "../reports/outcome.js";
import { Interrupted } from "../signals.js";

export const watch: Command = {
  summary: "follow a job to its end; Ctrl-C does not cancel it",
  operands: ["JOB"],
  flags: CLIENT_FLAGS,
  run: (invocation) =>
    withServer(invocation, { runsJobs: true }, async (session) => {
      const { client, signal, isTemporary } = session;
      const job = await client.getJob(invocation.operands[0], { signal });
      const ended = await followJob(client, job, signal).catch((error) => {
        const outcome = isTemporary ? "The job goes on when a server next starts." : "The job goes on.";
        throw signal.aborted ? new Interrupted(outcome, signal) : error;
      });
      await reportOutcome(session, ended, invocation.flags);
      await session.deliver(ended, signal);
    }),
};
