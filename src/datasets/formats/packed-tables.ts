// An archive of tables, whose file names say which parts they are; or of one Matrix Market file.
import path from "node:path";
import { isTypedPart } from "../../spec/dataset-options.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { refusal } from "../refusals.js";
import type { TableFile } from "../tables/parts.js";
import { withSources } from "../tables/sources/detect.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { importTables } from "./tables.js";

const TABLE = /^(nodes|edges)(?:[-.](.+?))??\.(?:[ct]sv|txt|parquet|jsonl|ndjson|xlsx|npy|mtx)(?:\.gz|\.bz2)?$/i;

/** `names` are a node type, or a relation between its two types; none for a plain part. */
export function asPart(file: InputFile, kind: string, names: string[]): TableFile {
  const part = [kind, ...names].join(".");
  if (names.length === 0 || isTypedPart(part)) return { ...file, part: part as TableFile["part"] };
  const detail =
    'It must be the table of a node type, as nodes-<type>, or of a relation, as edges-<srcType>-<relation>-<dstType>. Leave ".", "@" and "/" out of names.';
  throw refusal("invalid-metadata", { file: file.name, detail });
}

function partByName(file: InputFile): TableFile {
  const [, kind, rest] = TABLE.exec(path.posix.basename(file.name)) ?? [];
  const separator = rest?.includes(".") || /^nodes$/i.test(kind) ? "." : "-";
  return asPart(file, kind.toLowerCase(), rest?.split(separator) ?? []);
}

export const importParts = async (context: ImportContext, parts: TableFile[]): Promise<ImportedGraph> =>
  importTables(context, await withSources(context, parts));

export const packedTables: Layout = (archive) => {
  const tables = archive.matching(TABLE);
  const hasEdges = tables.some(({ name }) => /^edges/i.test(path.posix.basename(name)));
  // SuiteSparse packs name_coord.mtx and the like beside name.mtx.
  const matrices = hasEdges
    ? []
    : archive.matching(/\.mtx(\.gz)?$/).filter((file) => !TABLE.test(path.posix.basename(file.name)));
  const matrix = matrices.find((file) =>
    matrices.every(({ name }) => name.startsWith(file.name.replace(/\.mtx.*$/, ""))),
  );
  if (!hasEdges && !matrix) return undefined;
  return (context) => {
    const parts = [...tables.map(partByName), ...(matrix ? [asPart(matrix, "edges", [])] : [])];
    warnOfUnread(context, archive, parts);
    return importParts(context, parts);
  };
};
