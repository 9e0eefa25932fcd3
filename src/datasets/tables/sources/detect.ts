// Tells a table's format from its content. What is none of these is left to be read as delimited text.
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { LIMITS } from "../../../spec/limits.js";
import type { ImportContext, InputFile } from "../../context.js";
import { spaceMeter } from "../../disk-space.js";
import { fileBytes, firstBytes, isZip, readHead } from "../../file-bytes.js";
import { counted, overLimit, refusal } from "../../refusals.js";
import { utf8Bytes } from "../encoding.js";
import { isTablePart, kindOf, nodeTypeOf, relationOf, type TableFile } from "../parts.js";
import { isJsonLines, openJsonLines } from "./json-lines.js";
import { isMatrixMarket, openMatrixMarket } from "./matrix-market.js";
import { openNpyTable } from "./npy.js";
import { openParquet } from "./parquet.js";
import { numberedNodes, type TableSource } from "./source.js";
import { saveSheets, workbookBytes } from "./workbook.js";

const HEAD_BYTES = 4096;

type PartFile = InputFile & { part: string };

type Workspace = Pick<ImportContext, "scratch" | "warnings">;

export const scratchFile = ({ scratch }: Workspace): string =>
  path.join(fs.mkdtempSync(path.join(scratch, "table-")), "content");

/** Binary formats are read out of order, which a compressed file cannot be. */
async function unpacked<File extends PartFile>(context: Workspace, file: File, head: Buffer): Promise<File> {
  if (readHead(file.path, head.length).equals(head)) return file;
  const target = scratchFile(context);
  const reserve = spaceMeter(path.dirname(target), `Unpacking ${file.name}`);
  async function* metered(): AsyncGenerator<Buffer> {
    for await (const bytes of fileBytes(file)) {
      reserve(bytes.length);
      yield bytes;
    }
  }
  await pipeline(metered, fs.createWriteStream(target));
  return { ...file, path: target };
}

async function firstText(file: InputFile): Promise<string> {
  for await (const bytes of utf8Bytes(file)) return bytes.toString("utf8", 0, HEAD_BYTES);
  return "";
}

async function sourceOf(context: Workspace, file: PartFile, head: Buffer): Promise<TableSource | undefined> {
  const magic = head.toString("latin1", 0, 6);
  const kind = kindOf(file.part);
  // A text's first column could be called PAR1; Parquet goes on with a Thrift field header.
  if (/^PAR1[^\t\n\r -~]/.test(magic)) return openParquet(await unpacked(context, file, head));
  if (magic === "\x93NUMPY") return openNpyTable(await unpacked(context, file, head), kind);
  const text = await firstText(file);
  if (isMatrixMarket(text)) return openMatrixMarket(file, text, kind);
  return isJsonLines(text) ? openJsonLines(file) : undefined;
}

/** Makes a file ready for `Table.open`. A workbook that `isAlone` in its upload may become several. */
export async function withSource<File extends PartFile>(
  context: Workspace,
  file: File,
  isAlone = false,
): Promise<File[]> {
  const head = await firstBytes(file, HEAD_BYTES);
  if (isZip(head)) {
    const zip = await unpacked(context, file, head);
    const bytes = await workbookBytes(zip);
    if (bytes === undefined) return [file];
    return saveSheets(zip, { bytes, isAlone }, () => scratchFile(context), context.warnings);
  }
  const source = await sourceOf(context, file, head);
  if (source && source.names.length > LIMITS.columns) {
    const detail = `A table may have at most ${counted(LIMITS.columns, "column")}. Leave some out.`;
    throw overLimit({ file: file.name, detail });
  }
  return [source ? { ...file, source } : file];
}

/** Makes the table parts ready for `Table.open`. Other parts pass through, and a workbook may become several. */
export async function withSources<File extends PartFile>(context: ImportContext, files: File[]): Promise<File[]> {
  const ready: File[] = [];
  const { options } = context;
  for (const file of files) {
    const encoding = options[file.part as `tables.${string}`]?.encoding ?? options.encoding;
    const encoded = { ...file, encoding };
    const isTable = isTablePart(file.part) || file.part.startsWith("tables.") || file.part === "properties";
    ready.push(...(isTable ? await withSource(context, encoded, files.length === 1) : [encoded]));
  }
  return ready;
}

/** Tables of the nodes that adjacency matrices declare, for the types that have no table. */
export function declaredNodes(files: TableFile[]): TableFile[] {
  const tabled = files.filter(({ part }) => kindOf(part) === "nodes").map(({ part }) => nodeTypeOf(part));
  const largest = new Map<string, { file: TableFile; count: number }>();
  for (const file of files) {
    if (!file.source?.declared) continue;
    const [{ src, dst }, { sources, destinations }] = [relationOf(file.part), file.source.declared];
    if (src === dst && sources !== destinations) {
      const fix = 'Send it as "edges.<rowType>.<relation>.<columnType>".';
      const detail = `The matrix is ${sources} × ${destinations}, so its rows and columns are different nodes. ${fix}`;
      throw refusal("invalid-array", { file: file.name, detail });
    }
    for (const [type, count] of new Map([[src, sources]]).set(dst, destinations)) {
      if (!tabled.includes(type) && count > (largest.get(type)?.count ?? 0)) largest.set(type, { file, count });
    }
  }
  return [...largest].map(([type, { file, count }]) => ({
    ...file,
    part: `nodes.${type}`,
    source: { ...numberedNodes(count), onlyNumbers: true },
  }));
}
