import path from "node:path";
import { locateLocal } from "../../../datasets/archives/folder.js";
import { type DatasetFile, type DatasetSource, type ImportResult, importDataset } from "../../../datasets/import.js";
import { commitMerged, mergeNeed, writeMerged } from "../../../datasets/segments/merge.js";
import { openDataset } from "../../../datasets/store/open.js";
import { continues } from "../../../datasets/store/succession.js";
import type { ImportProgress } from "../../../spec/dataset-reply.js";
import { guardMemory } from "../memory-guard.js";
import type { ImportCommand } from "../messages.js";
import { listenToParent, resultOf, sendToParent } from "../parent.js";

const onProgress = (progress: ImportProgress): void => sendToParent({ kind: "progress", progress });

async function locate(command: ImportCommand): Promise<DatasetSource> {
  const { uploadFolder, mirror, importDir } = command;
  const source = command.source as DatasetSource;
  // The upload's folder lasts until the import ends, so a later attempt goes on with the download.
  if ("catalog" in source) return { ...source, site: { folder: uploadFolder, mirror, onProgress } };
  const located = async (file: DatasetFile): Promise<DatasetFile> => ({
    ...file,
    path: "local" in source ? await locateLocal(importDir, file.part, file.path) : path.join(uploadFolder, file.path),
  });
  const base = source.base && { ...source.base, path: path.join(uploadFolder, source.base.path) };
  return { ...source, base, files: await Promise.all(source.files.map(located)) };
}

function findContinued({ folder, namesakes, scratchFolder }: ImportCommand): string | undefined {
  return namesakes.find((earlier) => {
    try {
      return continues(openDataset(folder, {}, scratchFolder), openDataset(earlier.folder, {}, scratchFolder));
    } catch {
      // One that has just been deleted, or is damaged, is no reason to refuse this upload.
      return false;
    }
  })?.id;
}

async function importOrdered(
  command: ImportCommand,
): Promise<ImportResult & { continues?: string; isMergeDue: boolean }> {
  const { folder, scratchFolder } = command;
  const source = await locate(command);
  const result = await importDataset(source, folder, scratchFolder, onProgress);
  const need = mergeNeed(folder);
  if (need === "overdue") {
    // Any damage is in the files that it shares with its base.
    await writeMerged(folder, scratchFolder, "files" in source ? source.base?.id : undefined);
    await commitMerged(folder, scratchFolder);
  }
  return { ...result, continues: findContinued(command), isMergeDue: need === "due" };
}

listenToParent<ImportCommand>(async (command) => {
  guardMemory(Infinity, "Upload a part of the data.", (error) => sendToParent({ kind: "failed", error }));
  sendToParent(await resultOf(() => importOrdered(command)));
});
