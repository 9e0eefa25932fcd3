// What an import knows of the dataset that it adds to.

import fs from "node:fs/promises";
import path from "node:path";
import { type DatasetOptions, type EdgeRoles, lastingOptions, type NodeRoles } from "../../spec/dataset-options.js";
import { isSymmetric } from "../../spec/defaults/look-up.js";
import type { DatasetReport } from "../../spec/report.js";
import { DEFAULT_NODE_TYPE } from "../context.js";
import { acrossMerge, MANIFEST_FILE, type Manifest } from "../store/manifest.js";
import { isLinkedPart, isTablePart } from "../tables/parts.js";

export const REPORT_FILE = "report.json";

export interface Base {
  id: string;
  name: string;
  version: number;
  /** A folder made by `holdBase`. */
  path: string;
  /** Of all the uploads that made the base. */
  options: DatasetOptions;
  parts: string[];
  batches?: string[];
}

/** The later options win, role by role. */
export function mergeOptions(earlier: DatasetOptions, later: DatasetOptions): DatasetOptions {
  const merged = { ...earlier, ...later };
  for (const part of Object.keys(later).filter(isTablePart)) {
    const [old, own]: (NodeRoles & EdgeRoles)[] = [earlier[part] ?? {}, later[part] ?? {}];
    merged[part] = { ...old, ...own, types: { ...old.types, ...own.types } };
  }
  for (const part of Object.keys(later).filter((key): key is `tables.${string}` => isLinkedPart(key))) {
    const old = earlier[part];
    const added = later[part];
    const references = { ...old?.references, ...added?.references };
    merged[part] = { ...old, ...added, types: { ...old?.types, ...added?.types }, references };
  }
  if (later.properties) merged.properties = { ...earlier.properties, ...later.properties };
  return merged;
}

/** What a dataset hands down. A source without files is a whole dataset, as an archive is. */
export function heritageOf(
  source: {
    files?: { part: string }[];
    options?: DatasetOptions;
    base?: Base;
  },
  { relations, tables }: DatasetReport,
): Pick<Base, "options" | "parts" | "batches"> {
  const { files = [{ part: "archive" }], options = {}, base } = source;
  // A layout or a catalogue entry may be undirected without an option that says so.
  const [first] = relations;
  const mirrored =
    !tables &&
    relations.length === 1 &&
    (first.undirected || (isSymmetric(first) && !first.repeats && first.columns.length === 0));
  const implied = mirrored && files[0]?.part === "archive" ? { undirected: true } : {};
  return {
    options: mergeOptions(base?.options ?? implied, lastingOptions(options)),
    parts: [...new Set([...(base?.parts ?? []), ...files.map(({ part }) => part)])],
    batches: options.batch ? [...(base?.batches ?? []), options.batch] : base?.batches,
  };
}

/** Links a dataset's files into a new folder, where deleting the dataset does not reach them. */
export async function holdBase(dataset: string, report: DatasetReport, folder: string): Promise<void> {
  // Some file systems have no links.
  const hold = (name: string): Promise<void> =>
    fs
      .link(path.join(dataset, name), path.join(folder, name))
      .catch(() => fs.copyFile(path.join(dataset, name), path.join(folder, name), fs.constants.COPYFILE_FICLONE));
  await acrossMerge(dataset, async () => {
    await fs.rm(folder, { recursive: true, force: true });
    await fs.mkdir(folder);
    await hold(MANIFEST_FILE);
    const { checksums }: Manifest = JSON.parse(await fs.readFile(path.join(folder, MANIFEST_FILE), "utf8"));
    for (const name of Object.keys(checksums)) await hold(name);
  });
  await fs.writeFile(path.join(folder, REPORT_FILE), JSON.stringify(report));
}

export const reportOf = async (base: Base): Promise<DatasetReport> =>
  JSON.parse(await fs.readFile(path.join(base.path, REPORT_FILE), "utf8"));

/** Whether a type's nodes were listed, so that edges may name no others. `parts` are those of all its uploads. */
export function hasNodesTable(type: string, parts: string[], { nodeTypes, tables }: DatasetReport): boolean {
  if (tables) return true;
  const isPlain = type === DEFAULT_NODE_TYPE || (nodeTypes.length === 1 && nodeTypes[0].name === type);
  const wasSent = (kind: string): boolean => parts.includes(`${kind}.${type}`) || (isPlain && parts.includes(kind));
  // Columns that no part accounts for came from a workbook's sheet of nodes.
  const hasColumns = nodeTypes.some(({ name, columns }) => name === type && columns.length > 0);
  return parts.includes("archive") || wasSent("nodes") || (hasColumns && !wasSent("labels"));
}
