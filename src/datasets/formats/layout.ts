import type { Archive } from "../archives/archive.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { listed } from "../refusals.js";

/** One way of laying a graph out in an archive. It returns how to import the archive, if it recognises it. */
export type Layout = (archive: Archive) => ((context: ImportContext) => Promise<ImportedGraph>) | undefined;

/** For layouts that any file might belong to: names those that were not `read`, but for notes and licences. */
export function warnOfUnread({ warnings }: ImportContext, archive: Archive, read: (InputFile | undefined)[]): void {
  const names = new Set(read.map((file) => file?.name));
  const left = archive.matching(/^(?!readme|licen[cs]e)/i).flatMap(({ name }) => (names.has(name) ? [] : name));
  if (left.length > 0) warnings.push(`${archive.file.name}: left out ${listed(left)}.`);
}
