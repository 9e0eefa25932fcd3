import path from "node:path";
import { type DatasetSource, importDataset } from "../../datasets/import.js";
import type { ImportOrder } from "../processes/messages.js";
import { obeyParent, tellParent, verdictOf } from "../processes/parent.js";

function locate(source: DatasetSource, uploadFolder: string): DatasetSource {
  if ("catalog" in source) return source;
  const base = source.base && { ...source.base, path: path.join(uploadFolder, source.base.path) };
  return {
    ...source,
    base,
    files: source.files.map((file) => ({ ...file, path: path.join(uploadFolder, file.path) })),
  };
}

obeyParent<ImportOrder>(async ({ source, uploadFolder, folder, scratchFolder }) => {
  const located = locate(source as DatasetSource, uploadFolder);
  tellParent(await verdictOf(() => importDataset(located, folder, scratchFolder)));
});
