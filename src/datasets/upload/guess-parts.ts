// Gives a part to each file that was sent for a preview without one.
import type { DatasetReport } from "../../spec/report.js";
import type { ImportContext, InputFile } from "../context.js";
import { holdsLinkedSheets } from "../formats/packed-linked.js";
import { openLinked } from "../linked/parts.js";
import { findSchemas } from "../linked/schema.js";
import { isLinkedPart, kindOf, partOf } from "../tables/parts.js";
import { withSource } from "../tables/sources/detect.js";
import { partNamed, sheetsOf, workbookBytes } from "../tables/sources/workbook.js";
import { linkedPart, nameWithin, partByEnding, stemOf } from "./file-names.js";
import { areOfSmiles, edgeLikeness, edgeLikenessOfName, graphParts } from "./graph-parts.js";
import { orProblem } from "./or-problem.js";

export interface SentFile extends InputFile {
  part?: string;
}

/** So that the header of Parquet or of a sheet can be read. A file that cannot be opened goes by its name. */
async function opened(context: ImportContext, file: InputFile): Promise<InputFile> {
  const found = await orProblem(() => withSource(context, { ...file, part: "edges" }));
  return Array.isArray(found) ? { ...found[0], name: file.name } : file;
}

async function isLinkedWorkbook(context: ImportContext, file: InputFile): Promise<boolean> {
  const bytes = await workbookBytes(file);
  return bytes !== undefined && holdsLinkedSheets(context, await sheetsOf(file, bytes));
}

/** Whether one table refers to another. Two references to one table are the ends of edges. */
async function referToEachOther(context: ImportContext, files: InputFile[]): Promise<boolean> {
  const tables = files.map((file) => openLinked({ ...file, part: `tables.${stemOf(file.name)}` }));
  const schemas = await findSchemas(context, await Promise.all(tables), []);
  const parents = schemas.flatMap(({ name, references }) =>
    references.map(({ parent }) => parent.name).filter((parent) => parent !== name),
  );
  return parents.length > 0 && !(files.length === 2 && parents.length === 2 && parents[0] === parents[1]);
}

async function lookLinked(context: ImportContext, files: InputFile[], fitGraph: boolean): Promise<boolean> {
  if (files.length < 2 || files.some(({ name }) => /^(nodes|edges)\b/i.test(name))) return false;
  if (!fitGraph) return true;
  for (const file of files) if (edgeLikenessOfName(file.name) !== 0 || (await edgeLikeness(file)) > 0) return false;
  return (await orProblem(() => referToEachOther(context, files))) === true;
}

/** A file such as orders-2025-03-01.csv adds to the base's table, node type or relation that it names. */
function withinBase(part: string, { name }: InputFile, { nodeTypes, relations }: DatasetReport): string {
  const kind = kindOf(part);
  const named = (names: string[]): string | undefined => nameWithin(stemOf(name), names);
  const type = named(nodeTypes.map((nodes) => nodes.name));
  if (part.startsWith("tables.") || (nodeTypes.length > 1 && ["nodes", "labels"].includes(kind)))
    return type ? `${kind}.${type}` : part;
  const uploaded = relations.filter(({ added }) => !added);
  const relationName = named(uploaded.map((one) => one.name));
  const relation = uploaded.find((one) => one.name === relationName);
  return kind === "edges" && uploaded.length > 1 && relation ? partOf(relation) : part;
}

async function tableParts(
  context: ImportContext,
  tables: InputFile[],
  taken: string[],
  base?: DatasetReport,
): Promise<string[]> {
  const { options, scratch } = context;
  const asLinked = (): string[] => tables.map(({ name }) => linkedPart(name, false));
  if (tables.length === 0 || base?.tables || taken.some(isLinkedPart)) return asLinked();
  const mayBeMolecules = (!base || base.molecules) && taken.every((part) => part === "properties");
  if (mayBeMolecules && (await areOfSmiles(tables, options, scratch))) return tables.map(() => "molecules");
  if (base?.molecules) return tables.map(() => "properties");

  const isOpen = !base && taken.every((part) => kindOf(part) === "labels");
  if (isOpen && tables.length === 1 && (await orProblem(() => isLinkedWorkbook(context, tables[0]))) === true)
    return ["tables"];
  const files = await Promise.all(tables.map((file) => opened(context, file)));
  const parts = await graphParts(files, taken, options);
  if (isOpen && (await lookLinked(context, files, parts !== undefined))) return asLinked();
  if (parts) return parts;
  if (taken.includes("molecules")) return tables.map(() => "molecules");
  return Promise.all(files.map(async (file) => ((await edgeLikeness(file)) < 0 ? "nodes" : "edges")));
}

/** Each file's part, in order. Those that have one keep it, and tell what the others can be. */
export async function guessParts(context: ImportContext, files: SentFile[], base?: DatasetReport): Promise<string[]> {
  const typedPart = (name: string): string | undefined => {
    const part = base ? undefined : partNamed({ name: stemOf(name) });
    return part?.includes(".") ? part : undefined;
  };
  const known = files.map(({ part, name }) => part ?? partByEnding(name) ?? typedPart(name));
  const tables = files.filter((_, i) => known[i] === undefined);
  const taken = known.filter((part) => part !== undefined);
  const guessed = await tableParts(context, tables, taken, base);
  return files.map((file, i) => {
    const part = known[i] ?? guessed[tables.indexOf(file)];
    return base && !known[i] ? withinBase(part, file, base) : part;
  });
}
