// Tells an archive's layout from the files in it.
import { unworkable } from "../../spec/problem.js";
import { unpackArchive } from "../archives/unpack.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { listed, refusal } from "../refusals.js";
import { tableOptions } from "../tables/parts.js";
import { importGraphBolt } from "./graphbolt/dataset.js";
import { findMetadata } from "./graphbolt/metadata.js";
import { importPackedMolecules } from "./molecules.js";
import { importOgb } from "./ogb/dataset.js";
import { OgbFolder } from "./ogb/folder.js";

export async function importArchive(
  context: ImportContext,
  file: InputFile,
  properties?: InputFile,
): Promise<ImportedGraph> {
  const [part] = tableOptions(context.options);
  if (part) {
    const detail = `options.${part} is for tables, and an archive describes its own columns. Leave it out.`;
    throw unworkable("invalid-options", `/options/${part}`, detail);
  }
  const archive = await unpackArchive(file, context.scratch);
  const metadata = findMetadata(archive);
  const ogb = metadata ? undefined : OgbFolder.find(archive);
  if ((metadata || ogb) && (properties || Object.keys(context.options.properties ?? {}).length > 0)) {
    throw unworkable(
      "invalid-parts",
      "/properties",
      `"properties" is for molecules, and ${file.name} holds a graph. Leave it out.`,
    );
  }
  if (metadata) return importGraphBolt(context, archive, metadata);
  if (ogb) return importOgb(context, ogb);
  const molecules = await importPackedMolecules(context, archive, properties);
  if (molecules) return molecules;
  const detail =
    `It holds ${listed(archive.names()) || "no files"}, but no metadata.yaml. Pack a GraphBolt OnDiskDataset, ` +
    'an OGB folder with its raw/, or SDF or XYZ files, or send tables as "nodes" and "edges".';
  throw refusal("unknown-format", { file: file.name, detail });
}
