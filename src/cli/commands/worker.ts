import { VERSION } from "../../spec/version.js";
import type { Command } from "../command.js";
import { UsageError } from "../settings.js";
import { nextSignal } from "../signals.js";
import { note } from "../terminal.js";

export const worker: Command = {
  summary: "run a worker alone; it needs the server's DATABASE_URL and data directory",
  async run({ settings }) {
    if (!settings.databaseUrl) {
      throw new UsageError(
        "A worker needs DATABASE_URL, the Postgres that the server uses: the embedded database cannot be shared.",
      );
    }
    if (settings.concurrency === 0)
      throw new UsageError("A worker's concurrency must be at least 1, or it would run no job.");
    note(...settings.warnings);
    const signalled = nextSignal();
    const { openInstance } = await import("../../jobs/instance.js");
    const {
      worker: { registration },
      close,
    } = await openInstance(settings);
    const probed = await Promise.race([registration?.publish().then(() => true), signalled.then(() => false)]);
    if (probed) console.error(`nodewise ${VERSION} is ready as worker ${registration?.record.id}`);
    await signalled;
    await close();
  },
};
