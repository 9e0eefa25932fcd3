// One attempt at importing one dataset. An import has no checkpoint, so stopping it is killing it.
import fs from "node:fs/promises";
import path from "node:path";
import type { DatasetRow } from "../db/entities.js";
import type { Imported } from "../db/import-queue.js";
import { remove, sync } from "./data-folder.js";
import type { AttemptSignals } from "./lane.js";
import { Child } from "./processes/child.js";
import type { ImportMessage, ImportOrder, Verdict } from "./processes/messages.js";
import type { Workplace } from "./workplace.js";

async function moveIntoPlace(built: string, folder: string): Promise<void> {
  await fs.mkdir(path.dirname(folder), { recursive: true });
  await fs.rename(built, folder).catch((error: NodeJS.ErrnoException) => {
    // An earlier attempt got this far, with the same files.
    if (error.code !== "ENOTEMPTY" && error.code !== "EEXIST") throw error;
  });
  await sync(path.dirname(folder));
}

export async function attemptImport(place: Workplace, dataset: DatasetRow, signals: AttemptSignals): Promise<void> {
  const { database, data, entries, log } = place;
  const { id } = dataset;
  const scratch = data.scratch(id, dataset.attempt);
  const order: ImportOrder = {
    source: dataset.source,
    mirror: place.mirror,
    importDir: place.importDir,
    uploadFolder: data.upload(id),
    folder: path.join(scratch, "dataset"),
    scratchFolder: path.join(scratch, "work"),
  };
  const interrupted = (): boolean => signals.stop.aborted || signals.kill.aborted;
  let verdict = undefined as Verdict<Imported> | undefined;
  let how: string;
  let recorded = Promise.resolve();
  await remove(data.scratch(id));
  await fs.mkdir(order.scratchFolder, { recursive: true });
  try {
    const child = new Child<ImportOrder, ImportMessage<Imported>>(entries.import, log, (message) => {
      if (message.kind === "progress") {
        recorded = recorded
          .then(() => database.importQueue.recordProgress(dataset, message.progress))
          .catch((err) => log.warn({ err }, "A download's progress could not be recorded"));
        return;
      }
      verdict = message;
      child.kill();
    });
    for (const signal of [signals.stop, signals.kill]) signal.addEventListener("abort", () => child.kill());
    if (interrupted()) child.kill();
    else child.send(order);
    how = await child.ended;
    await recorded;
    if (verdict?.kind === "done") await moveIntoPlace(order.folder, data.dataset(id));
  } finally {
    await remove(scratch);
    // Refused, as it should be, if a later attempt has its folder there.
    await fs.rmdir(data.scratch(id)).catch(() => {});
  }

  const { importQueue, datasets } = database;
  if (verdict?.kind === "done") await importQueue.succeed(dataset, verdict.value);
  else if (verdict?.kind === "failed") await importQueue.fail(dataset, verdict.error);
  else await importQueue.release(dataset, interrupted() ? undefined : `The importer ${how}.`);
  if (!(await importQueue.isUnfinished(id))) await remove(order.uploadFolder);
  if (!(await datasets.exists(id))) await remove(data.dataset(id));
}
