import fs from "node:fs";
import path from "node:path";
import type { DatasetOptions } from "../spec/dataset-options.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";
import { importDemoCitations } from "./catalog/demo-citations.js";
import { CATALOG, type CatalogEntry } from "./catalog/entries.js";
import type { ImportContext, ImportedGraph, InputFile } from "./context.js";
import { importArchive } from "./formats/archive.js";
import { importTables } from "./formats/tables.js";
import { listed, quoted } from "./refusals.js";
import { Draft } from "./store/draft.js";

export interface DatasetFile extends InputFile {
  part: "nodes" | "edges" | "archive";
}

export type DatasetSource = { files: DatasetFile[]; options: DatasetOptions } | { catalog: string };

export interface ImportResult {
  kind: "graph";
  counts: { nodes: number; edges: number };
  warnings: string[];
  report: DatasetReport;
}

const CATALOG_IMPORTS: Record<CatalogEntry["name"], (context: ImportContext) => Promise<ImportedGraph>> = {
  "demo-citations": importDemoCitations,
};

function importEntry(context: ImportContext, name: string): Promise<ImportedGraph> {
  const entry = CATALOG.find((candidate) => candidate.name === name);
  if (entry) return CATALOG_IMPORTS[entry.name](context);
  const known = listed(CATALOG.map((candidate) => candidate.name));
  throw unworkable("unknown-source", "/source", `The catalogue has no ${quoted(name)}. It has ${known}.`);
}

function importFiles(context: ImportContext, files: DatasetFile[]): Promise<ImportedGraph> {
  const [nodes, edges, archive] = ["nodes", "edges", "archive"].map((part): DatasetFile | undefined => {
    const sent = files.filter((file) => file.part === part);
    if (sent.length <= 1) return sent[0];
    throw unworkable("invalid-parts", `/${part}`, `There are ${sent.length} "${part}" parts. Send one.`);
  });
  if (archive) {
    if (!nodes && !edges) return importArchive(context, archive);
    throw unworkable("invalid-parts", "/archive", 'An "archive" is a whole dataset. Send it alone, or only tables.');
  }
  if (!edges) {
    const detail = 'There is no "edges" part. Send a table of edges, even if only its header, or an "archive".';
    throw unworkable("invalid-parts", "/edges", detail);
  }
  if (!nodes && Object.keys(context.options.nodes ?? {}).length > 0) {
    const detail = 'options.nodes names columns, and there is no "nodes" part. Send that table, or leave it out.';
    throw unworkable("invalid-options", "/options/nodes", detail);
  }
  return importTables(context, edges, nodes);
}

/**
 * Reads a source into a new dataset folder, which appears whole or not at all. Bad data throws a Problem. Work is done
 * under `scratchFolder`, which should be on the same file system as `folder`, or the result has to be copied.
 */
export async function importDataset(
  source: DatasetSource,
  folder: string,
  scratchFolder: string,
): Promise<ImportResult> {
  fs.mkdirSync(scratchFolder, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(scratchFolder, "import-"));
  try {
    const draft = new Draft(path.join(scratch, "dataset"));
    const context: ImportContext = { options: "catalog" in source ? {} : source.options, draft, scratch, warnings: [] };
    const { graph, report } = await ("catalog" in source
      ? importEntry(context, source.catalog)
      : importFiles(context, source.files));
    draft.publish(graph, folder);
    const total = (sets: { count: number }[]): number => sets.reduce((sum, { count }) => sum + count, 0);
    const counts = { nodes: total(graph.nodeTypes), edges: total(graph.relations) };
    return { kind: "graph", counts, warnings: context.warnings, report };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
