// Follows a job that the command started, and cancels it on Ctrl-C.

import type { Job } from "../client/index.js";
import type { Session } from "./connection.js";
import { followJob } from "./progress.js";
import { Interrupted } from "./signals.js";
import { note } from "./terminal.js";

/** For the job to save its checkpoint. */
const CANCEL_MS = 30_000;

/** Resolves to what became of the job, in words. */
async function cancel({ client, deliver, answer }: Session, { id }: Job): Promise<string> {
  note("Cancelling the job");
  const signal = AbortSignal.timeout(CANCEL_MS);
  try {
    await client.cancelJob(id, { signal });
    const job = await client.waitForJob(id, { signal });
    answer(job, []);
    await deliver(job, signal);
    return `Job ${id} ${job.status === "cancelled" ? "was cancelled" : `had already ${job.status}`}.`;
  } catch (error) {
    return `Job ${id} may not have stopped; see "nodewise jobs". ${(error as Error).message}`;
  }
}

/** Resolves to the job once it has ended. */
export function followTraining(session: Session, job: Job): Promise<Job> {
  const { client, signal } = session;
  note(`Training as job ${job.id}`);
  return followJob(client, job, signal).catch(async (error) => {
    if (signal.aborted) throw new Interrupted(await cancel(session, job), signal);
    note(`The job was not cancelled: "nodewise watch ${job.id}" follows it again.`);
    throw error;
  });
}
