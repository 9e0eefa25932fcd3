import fs from "node:fs/promises";
import path from "node:path";
import type { Notice } from "../spec/delivery.js";
import { eventFileName, fileHeader, scalarRecords } from "./event-file.js";
import { exponentialBackoff, type Integration, StartOver } from "./integration.js";
import { scalarsOf } from "./scalars.js";

/** Keeps an event file for each job in `logdir`/project/job. */
export function tensorboardIntegration(logdir: string): Integration<{ bytes: number }> {
  const folderOf = ({ job }: Notice): string =>
    path.join(logdir, encodeURIComponent(job.project).replace(/^\./, "%2E"), job.id);
  return {
    name: "tensorboard",
    pageEvents: 200,
    concurrency: 1,
    timeoutSeconds: 45,
    retrySeconds: exponentialBackoff,
    failsAsOne: true,

    // The same events give the same bytes at the same place, so a batch that is repeated after a crash adds nothing.
    async send({ notice, bookmark, job, events }) {
      if (!job) return bookmark;
      const at = bookmark?.bytes ?? 0;
      const header = at === 0 ? [fileHeader(Date.parse(events[0].time))] : [];
      const bytes = Buffer.concat([...header, scalarRecords(scalarsOf(events, job.result))]);
      await fs.mkdir(folderOf(notice), { recursive: true });
      const name = path.join(folderOf(notice), eventFileName(notice.job.id));
      const file = await fs.open(name, fs.constants.O_WRONLY | fs.constants.O_CREAT);
      try {
        if ((await file.stat()).size < at) throw new StartOver("The event file was removed or cut short.");
        for (let done = 0; done < bytes.length; ) {
          done += (await file.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
        }
        await file.datasync();
      } finally {
        await file.close();
      }
      return { bytes: at + bytes.length };
    },

    forget: (notice) => fs.rm(folderOf(notice), { recursive: true, force: true }),
  };
}
