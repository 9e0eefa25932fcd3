// One attempt at importing one dataset. An import has no checkpoint, so stopping it is killing it.
import fs from "node:fs/promises";
import path from "node:path";
import type { DatasetRow } from "../../db/entities.js";
import type { Imported } from "../../db/import-queue.js";
import { isAwayOrFull, persist } from "../../db/outage.js";
import { diskFull, isDiskFull } from "../../spec/disk-full.js";
import type { WorkerContext } from "../context.js";
import { Child } from "../processes/child.js";
import type { ChildResult, ImportCommand, ImportMessage } from "../processes/messages.js";
import { remove, sync } from "../upkeep/data-folder.js";
import { makeScratch, tidyScratch } from "../upkeep/leftovers.js";
import { requestMerge } from "../upkeep/merges.js";
import type { AttemptSignals } from "./queue-consumer.js";

type Ending = ChildResult<Imported> | { kind: "crashed"; how: string };

const NO_ROOM = diskFull("the import will go on by itself").toJSON();

async function moveIntoPlace(built: string, folder: string): Promise<void> {
  await fs.mkdir(path.dirname(folder), { recursive: true });
  await fs.rename(built, folder).catch((error: NodeJS.ErrnoException) => {
    // An earlier attempt got this far, with the same files.
    if (error.code !== "ENOTEMPTY" && error.code !== "EEXIST") throw error;
  });
  await sync(path.dirname(folder));
}

async function runImporter(context: WorkerContext, dataset: DatasetRow, signals: AttemptSignals): Promise<Ending> {
  const { database, data, entries, log } = context;
  const { id, attempt } = dataset;
  const namesakes = await persist(() => database.importQueue.namesakes(dataset), signals.kill);
  const command: ImportCommand = {
    source: dataset.source,
    mirror: context.mirror,
    importDir: context.importDir,
    namesakes: namesakes.map((other) => ({ id: other, folder: data.dataset(other) })),
    uploadFolder: data.upload(id),
    folder: path.join(data.scratch(id, attempt), "dataset"),
    scratchFolder: path.join(data.scratch(id, attempt), "work"),
  };
  const interrupted = (): boolean => signals.stop.aborted || signals.kill.aborted;
  let result = undefined as ChildResult<Imported> | undefined;
  let recorded = Promise.resolve();
  await tidyScratch(data, id, { attempt, held: true, ended: false });
  await makeScratch(command.scratchFolder);
  const child = new Child<ImportCommand, ImportMessage<Imported>>(entries.import, log, (message) => {
    if (message.kind === "progress") {
      recorded = recorded
        .then(() => database.importQueue.recordProgress(dataset, message.progress))
        .catch((err) => log.warn({ err }, "An import's progress could not be recorded"));
      return;
    }
    result = message;
    child.kill();
  });
  for (const signal of [signals.stop, signals.kill]) signal.addEventListener("abort", () => child.kill());
  if (interrupted()) child.kill();
  else child.send(command);
  const how = await child.ended;
  await recorded;
  if (result?.kind === "done") {
    // Once the lease is lost, a successor may have removed files from under the importer.
    if (!(await persist(() => database.importQueue.renew(dataset), signals.kill, isAwayOrFull)))
      return { kind: "stopped" };
    await moveIntoPlace(command.folder, data.dataset(id));
    if (result.value.isMergeDue) await requestMerge(data, id);
  }
  return result ?? (interrupted() ? { kind: "stopped" } : { kind: "crashed", how: `The importer ${how}.` });
}

export async function attemptImport(
  context: WorkerContext,
  dataset: DatasetRow,
  signals: AttemptSignals,
): Promise<void> {
  const { database, data, log } = context;
  const { importQueue } = database;
  const { id, attempt } = dataset;
  const ending = await runImporter(context, dataset, signals)
    .catch((error): Ending => {
      if (!isDiskFull(error)) throw error;
      return { kind: "failed", error: NO_ROOM };
    })
    .finally(() => tidyScratch(data, id, { attempt, held: false, ended: false }));

  function conclude(): Promise<unknown> {
    if (ending.kind === "done") return importQueue.succeed(dataset, ending.value);
    if (ending.kind !== "failed")
      return importQueue.release(dataset, ending.kind === "crashed" ? ending.how : undefined);
    if (ending.error.code !== NO_ROOM.code) return importQueue.fail(dataset, ending.error);
    log.warn(`The disk is full, so the import of ${id} waits`);
    return importQueue.postpone(dataset, NO_ROOM);
  }

  await persist(conclude, signals.kill, isAwayOrFull);
  const leaseState = await persist(() => importQueue.leaseState(id), signals.kill);
  if (!leaseState || leaseState.ended) await remove(data.upload(id));
  if (!leaseState) await remove(data.dataset(id));
}
