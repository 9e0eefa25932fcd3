// Tells an archive's layout from the files in it.
import { unworkable } from "../../spec/problem.js";
import type { Archive } from "../archives/archive.js";
import { unpackArchive } from "../archives/unpack.js";
import { openNpy, readNpyHeader } from "../arrays/npy.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { linkedOptions } from "../linked/parts.js";
import { listed, refusal } from "../refusals.js";
import { tableOptions } from "../tables/parts.js";
import { sheetsOf, workbookBytes } from "../tables/sources/workbook.js";
import { dglCsv } from "./dgl-csv.js";
import { edgeList } from "./edge-list.js";
import { gnnBenchmark } from "./gnn-benchmark.js";
import { importGraphBolt } from "./graphbolt/dataset.js";
import { findMetadata } from "./graphbolt/metadata.js";
import { graphSaint } from "./graphsaint.js";
import { heco } from "./heco.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { importLinkedTables } from "./linked-tables.js";
import { linqs } from "./linqs.js";
import { importMolecules, readPackedMolecules } from "./molecules.js";
import { movieLens } from "./movielens.js";
import { musae } from "./musae.js";
import { importOgb } from "./ogb/dataset.js";
import { OgbFolder } from "./ogb/folder.js";
import { holdsLinkedSheets, packedLinked, sheetParts, unpackTables } from "./packed-linked.js";
import { asPart, importParts, packedTables } from "./packed-tables.js";
import { planetoid } from "./planetoid.js";
import { reddit } from "./reddit.js";
import { scipy } from "./scipy.js";

const graphBolt: Layout = (archive) => {
  const metadata = findMetadata(archive);
  return metadata && ((context) => importGraphBolt(context, archive, metadata));
};

const ogb: Layout = (archive) => {
  const folder = OgbFolder.find(archive);
  return folder && ((context) => importOgb(context, folder));
};

/** The first that recognises an archive reads it, so those with the most telling names come first. */
const LAYOUTS = [graphBolt, ogb, planetoid, linqs, graphSaint, reddit, gnnBenchmark, scipy, heco, musae, edgeList];
/** These take the options for tables. */
const TABLE_LAYOUTS = [dglCsv, packedTables, movieLens, packedLinked];

function refuseTableOptions({ options }: ImportContext): void {
  const [part] = tableOptions(options);
  if (!part) return;
  const detail = `options.${part} is for tables, and this archive describes its own columns. Leave it out.`;
  throw unworkable("invalid-options", `/options/${part}`, detail);
}

async function importKnown(
  context: ImportContext,
  archive: Archive,
  properties?: InputFile,
): Promise<ImportedGraph | undefined> {
  for (const layout of [...LAYOUTS, ...TABLE_LAYOUTS]) {
    const read = layout(archive);
    if (!read) continue;
    if (LAYOUTS.includes(layout)) refuseTableOptions(context);
    if (!properties && Object.keys(context.options.properties ?? {}).length === 0) return read(context);
    const detail = `"properties" is for molecules, and ${archive.file.name} holds a graph. Leave it out.`;
    throw unworkable("invalid-parts", "/properties", detail);
  }
  refuseTableOptions(context);
  const molecules = await readPackedMolecules(context, archive, properties);
  if (molecules) return importMolecules(context, molecules.sources, molecules.properties);
  // Opening a pickled member refuses it by name, which says more than that the layout is unknown.
  for (const member of archive.matching(/\.npy$/)) if (readNpyHeader(member).dtype === "|O") openNpy(member);
  return undefined;
}

export async function importArchive(
  context: ImportContext,
  file: InputFile,
  properties?: InputFile,
): Promise<ImportedGraph> {
  const bytes = properties ? undefined : await workbookBytes(file);
  if (bytes !== undefined) {
    const sheets = await sheetsOf(file, bytes);
    if (holdsLinkedSheets(context, sheets)) return importLinkedTables(context, sheetParts(context, file, sheets));
    return importParts(context, [asPart(file, "edges", [])]);
  }
  if (!properties && linkedOptions(context.options).length > 0) {
    return importLinkedTables(context, await unpackTables(context, file));
  }
  const archive = await unpackArchive(file, context.scratch);
  let imported = await importKnown(context, archive, properties);
  const npz = imported ? undefined : archive.marker(/\.npz$/);
  if (npz) {
    imported = await importKnown(context, await unpackArchive(npz, context.scratch), properties);
    warnOfUnread(context, archive, [npz]);
  }
  if (imported) return imported;
  const detail =
    `It holds ${listed(archive.names()) || "no files"}, which is no known layout. Pack nodes.csv and edges.csv, linked tables, SMILES, SDF or ` +
    "XYZ files, or a dataset as GraphBolt, DGL, OGB, Planetoid, LINQS, GraphSAINT, gnn-benchmark or SciPy saves it.";
  throw refusal("unknown-format", { file: file.name, detail });
}
