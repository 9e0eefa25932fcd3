import fs from "node:fs";
import path from "node:path";
import type { DatasetOptions, RemovalPart } from "../spec/dataset-options.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";
import { totalCount } from "../spec/sums.js";
import { isArchive, unpackArchive } from "./archives/unpack.js";
import { appendTables } from "./base/append.js";
import { appendLinked } from "./base/append-linked.js";
import { type BaseMolecules, correctedMolecules, readBaseMolecules } from "./base/append-molecules.js";
import { type Base, mergeOptions, reportOf } from "./base/base.js";
import { listsIn, withoutLists } from "./base/removal/list.js";
import { readRemoval } from "./base/removal/removal.js";
import { importDemoCitations } from "./catalog/demo-citations.js";
import { importDemoMolecules } from "./catalog/demo-molecules.js";
import { importDemoOrders } from "./catalog/demo-orders.js";
import { importDemoPayments } from "./catalog/demo-payments.js";
import { importDemoShop } from "./catalog/demo-shop.js";
import { type DownloadSite, download } from "./catalog/download.js";
import { DOWNLOADS, entryOptions } from "./catalog/downloads.js";
import { CATALOG, type CatalogEntry } from "./catalog/entries.js";
import type { ImportContext, ImportedGraph, InputFile } from "./context.js";
import { importLinkedTables } from "./formats/linked-tables.js";
import { importMolecules, readMoleculeFiles, readPackedMolecules } from "./formats/molecules.js";
import { unpackTables } from "./formats/packed-linked.js";
import { importTables } from "./formats/tables.js";
import { withLikeness } from "./graph/likeness.js";
import { type LinkedFile, linkedOptions } from "./linked/parts.js";
import { listed, quoted, refusal } from "./refusals.js";
import { type Append, addRows } from "./segments/addition.js";
import { publishAddition } from "./segments/publish.js";
import { verifyDataset } from "./store/checksums.js";
import { Draft } from "./store/draft.js";
import { withMeanings } from "./store/meanings.js";
import { openDataset } from "./store/open.js";
import { isLinkedPart, isTablePart, type TableFile, tableOptions } from "./tables/parts.js";
import { withSources } from "./tables/sources/detect.js";
import { workbookBytes } from "./tables/sources/workbook.js";

export interface DatasetFile extends InputFile {
  part: "archive" | "molecules" | "properties" | RemovalPart | LinkedFile["part"];
}

interface UploadSource {
  files: DatasetFile[];
  options: DatasetOptions;
  base?: Base;
  /** The result is to share no file with its base. */
  rewrite?: boolean;
}

export type DatasetSource = UploadSource | { catalog: string; options?: DatasetOptions; site?: DownloadSite };

export interface ImportResult {
  kind: "graph" | "molecules";
  /** `nodes`, `edges` and any `addedEdges` among them, or `molecules`, `atoms` and `bonds`. */
  counts: Record<string, number>;
  warnings: string[];
  report: DatasetReport;
}

const DEMOS: Record<
  Extract<CatalogEntry, { synthetic: true }>["name"],
  (context: ImportContext) => Promise<ImportedGraph>
> = {
  "demo-citations": importDemoCitations,
  "demo-molecules": importDemoMolecules,
  "demo-orders": importDemoOrders,
  "demo-payments": importDemoPayments,
  "demo-shop": importDemoShop,
};

/** Loaded late: the layouts' schemas would double the time that a small table takes. */
const importArchive = async (context: ImportContext, file: InputFile, properties?: InputFile): Promise<ImportedGraph> =>
  (await import("./formats/archive.js")).importArchive(context, file, properties);

function checkOptionsFit(options: DatasetOptions, areMolecules: boolean): void {
  const [part] = tableOptions(options);
  if (areMolecules && part) {
    const detail = `options.${part} is for a graph's tables. For molecules, use options.properties.`;
    throw unworkable("invalid-options", `/options/${part}`, detail);
  }
  if (!areMolecules && Object.keys(options.properties ?? {}).length > 0) {
    const detail = "options.properties is for molecules, and this is a graph. Leave it out.";
    throw unworkable("invalid-options", "/options/properties", detail);
  }
}

async function importEntry(context: ImportContext, name: string, site?: DownloadSite): Promise<ImportedGraph> {
  const entry = CATALOG.find((candidate) => candidate.name === name);
  if (entry) checkOptionsFit(context.options, "molecules" in entry);
  const options = entryOptions(name, context.options);
  if (entry?.synthetic) return DEMOS[entry.name]({ ...context, options });
  if (entry) {
    const { url, sha256 } = DOWNLOADS[entry.name];
    return importArchive({ ...context, options }, await download(site ?? { folder: context.scratch }, url, sha256));
  }
  const known = listed(CATALOG.map((candidate) => candidate.name));
  throw unworkable("unknown-source", "/source", `The catalogue has no ${quoted(name)}. It has ${known}.`);
}

async function importStructures(
  context: ImportContext,
  files: InputFile[],
  properties?: InputFile,
  base?: BaseMolecules,
): Promise<ImportedGraph> {
  checkOptionsFit(context.options, true);
  for (const file of files) {
    if (!(await isArchive(file)) || (await workbookBytes(file)) !== undefined) continue;
    if (files.length > 1) {
      const detail = `${file.name} is an archive, which is a whole set of molecules. Send it alone.`;
      throw unworkable("invalid-parts", "/molecules", detail);
    }
    const packed = await readPackedMolecules(context, await unpackArchive(file, context.scratch), properties);
    if (packed) return importMolecules(context, packed.sources, packed.properties, base);
    if (!base) return importArchive(context, file, properties);
    throw refusal("unknown-format", {
      file: file.name,
      detail: "It holds no molecules. Pack tables of SMILES, SDF or XYZ.",
    });
  }
  return importMolecules(context, await readMoleculeFiles(context, files), properties, base);
}

async function appendMolecules(
  context: ImportContext,
  base: Base,
  report: DatasetReport,
  sent: DatasetFile[],
): Promise<ImportedGraph> {
  const options = { ...mergeOptions(base.options, context.options), properties: context.options.properties };
  const files = await withSources({ ...context, options }, withoutLists(sent));
  const molecules = files.filter(({ part }) => part === "molecules" || part === "archive");
  const [properties, ...others] = files.filter((file) => !molecules.includes(file));
  if (others.length > 0 || (properties && properties.part !== "properties")) {
    const detail = 'The base is a set of molecules. It takes "molecules", "properties" and "remove".';
    throw unworkable("invalid-parts", "/base", detail);
  }
  await verifyDataset(base.path, { thorough: true, id: base.id });
  const dataset = openDataset(base.path);
  const { removed, conclude } = await readRemoval({ ...context, options }, { base, report, dataset }, listsIn(sent));
  const stored = await readBaseMolecules(base, report, dataset, removed);
  const whole = { ...context, options, inherited: stored.roles };
  if (molecules.length > 0) return conclude(await importStructures(whole, molecules, properties, stored));
  const none = { file: { name: `${base.name}@${base.version}`, path: base.path }, entries: [] };
  const source = properties ? await correctedMolecules(whole, stored, properties) : none;
  const result = await importMolecules(whole, [source], undefined, stored);
  if (!properties) result.report.files = [];
  return conclude(result);
}

/** An archive or a workbook gives way to its tables. */
async function linkedFiles(context: ImportContext, files: DatasetFile[]): Promise<LinkedFile[]> {
  const linked: LinkedFile[] = [];
  for (const file of files) {
    const isPacked = file.part === "tables" || file.part === "archive";
    linked.push(...(isPacked ? await unpackTables(context, file) : [file as LinkedFile]));
  }
  return linked;
}

async function importFiles(
  context: ImportContext,
  { files: sent, base, rewrite }: UploadSource,
): Promise<ImportedGraph> {
  const baseReport = base && (await reportOf(base));
  if (base && baseReport?.molecules) return appendMolecules(context, base, baseReport, sent);
  const files = await withSources(context, sent);
  if (base && baseReport) {
    const tables = baseReport.tables ? await linkedFiles(context, files) : (files as LinkedFile[]);
    const append: Append = async (within, onto) =>
      baseReport.tables ? appendLinked(within, onto, await reportOf(onto), tables) : appendTables(within, onto, files);
    return rewrite ? append(context, base) : addRows(context, base, baseReport, tables, append);
  }
  if (files.some(({ part }) => isLinkedPart(part)))
    return importLinkedTables(context, await linkedFiles(context, files));
  const tables = files.filter((file): file is TableFile => isTablePart(file.part));
  const molecules = files.filter(({ part }) => part === "molecules");
  const [archive, properties] = ["archive", "properties"].map((part): DatasetFile | undefined => {
    const alike = files.filter((file) => file.part === part);
    if (alike.length <= 1) return alike[0];
    throw unworkable("invalid-parts", `/${part}`, `There are ${alike.length} "${part}" parts. Send one.`);
  });
  if (molecules.length > 0) {
    if (tables.length === 0 && !archive) return importStructures(context, molecules, properties);
    throw unworkable("invalid-parts", "/molecules", 'Send "molecules" alone, or with only "properties".');
  }
  if (archive) {
    if (tables.length === 0) return importArchive(context, archive, properties);
    throw unworkable("invalid-parts", "/archive", 'An "archive" is a whole dataset. Send it alone, or only tables.');
  }
  if (properties || Object.keys(context.options.properties ?? {}).length > 0) {
    throw unworkable("invalid-parts", "/molecules", '"properties" describes molecules. Send them as "molecules".');
  }
  return importTables(context, tables);
}

/**
 * Reads a source into a new dataset folder, which appears whole or not at all. Bad data throws a Problem. Work is done
 * under `scratchFolder`, which should be on the same file system as `folder`, or the result has to be copied.
 */
export async function importDataset(
  source: DatasetSource,
  folder: string,
  scratchFolder: string,
  onConformers?: ImportContext["onConformers"],
): Promise<ImportResult> {
  fs.mkdirSync(scratchFolder, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(scratchFolder, "import-"));
  try {
    const draft = new Draft(path.join(scratch, "dataset"));
    const context: ImportContext = { options: source.options ?? {}, draft, scratch, warnings: [], onConformers };
    const { graph, report, shares } = await ("catalog" in source
      ? importEntry(context, source.catalog, source.site)
      : importFiles(context, source));
    const [stray] = report.tables ? [] : linkedOptions(context.options);
    if (stray) {
      const detail = `options.${stray} is for linked tables. Send that table as the part "${stray}", or leave it out.`;
      throw unworkable("invalid-options", `/options/${stray}`, detail);
    }
    if (context.options.conformers && !report.molecules) {
      const detail = "options.conformers is for molecules, and this is a graph. Leave it out.";
      throw unworkable("invalid-options", "/options/conformers", detail);
    }
    // The engine keeps plain objects by node type.
    const reserved = graph.nodeTypes.find(({ name }) => name in Object.prototype);
    if (reserved)
      throw refusal("invalid-name", { detail: `A node type cannot be called ${quoted(reserved.name)}. Rename it.` });
    const described = report.molecules ? report : withLikeness(report, graph);
    if (shares) publishAddition(draft, withMeanings(graph, report), shares, folder);
    else draft.publish(withMeanings(graph, report), folder);
    if (report.molecules) {
      const { atoms, bonds } = report.molecules;
      return {
        kind: "molecules",
        counts: { molecules: totalCount(graph.nodeTypes), atoms, bonds },
        warnings: context.warnings,
        report,
      };
    }
    const addedEdges = totalCount(report.relations.filter(({ added }) => added));
    const counts = {
      nodes: totalCount(graph.nodeTypes),
      edges: totalCount(graph.relations),
      ...(addedEdges > 0 && { addedEdges }),
    };
    return { kind: "graph", counts, warnings: context.warnings, report: described };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
