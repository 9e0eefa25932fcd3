// Adds rows to a base without rewriting it. The usual import runs on an excerpt of the base, which holds the rows that the
// addition names. What that import stores is then spliced into the base's arrays, as edits that become one segment.
import path from "node:path";
import { debuglog, isDeepStrictEqual } from "node:util";
import type { DatasetOptions } from "../../spec/dataset-options.js";
import { LIMITS } from "../../spec/limits.js";
import { Problem } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import { totalCount } from "../../spec/sums.js";
import { type Base, hasNodesTable, mergeOptions } from "../base/base.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import type { AssemblyContext, ImportedParts } from "../graph/assemble.js";
import type { LinkedFile } from "../linked/parts.js";
import { verifyDataset } from "../store/checksums.js";
import { readManifest, type StoredGraph } from "../store/manifest.js";
import { checkSound } from "../store/soundness.js";
import { withSegments } from "../store/splice.js";
import { isLinkedPart, isTablePart, type TableFile } from "../tables/parts.js";
import { asEdits } from "./array-editor.js";
import { writeExcerpt } from "./excerpt.js";
import { selectForGraph, selectForTables, UploadReader } from "./named-rows.js";
import { NeedsRewrite, rewriteUnless } from "./needs-rewrite.js";
import { spliceNodes } from "./nodes.js";
import { spliceRelations } from "./relations.js";
import { Selection } from "./selection.js";
import type { Splicing } from "./splicing.js";

const debug = debuglog("nodewise");

/** The rest of the base keeps its checksums, and is read before anything is trained on it. */
const VERIFIED_BYTES = 1 << 23;
/** These say how to read a file, and nothing about the rows that are stored. */
const READING_OPTIONS = ["decimal", "dateOrder", "encoding", "invalidRows", "unknownNodes", "batch"];
const READING_ROLES = ["src", "dst", "split", "ignore", "relation"];

/** The import of an addition onto a base. */
export type Append = (context: AssemblyContext, base: Base) => Promise<ImportedGraph>;

/** Whether the options that were sent say only how to read the files, or what the base's say already. */
function keepsOptions(inherited: Record<string, unknown>, sent: DatasetOptions): boolean {
  const isWithin = (given: unknown, known: unknown): boolean =>
    typeof given === "object" && given !== null && !Array.isArray(given)
      ? Object.entries(given).every(([key, value]) => isWithin(value, Object(known)[key]))
      : given === undefined || isDeepStrictEqual(given, known);
  return Object.entries(sent).every(([key, value]) => {
    if (READING_OPTIONS.includes(key)) return true;
    if (!isTablePart(key) && !isLinkedPart(key)) return isWithin(value, inherited[key]);
    const reading = isTablePart(key) ? [...READING_ROLES, "id"] : READING_ROLES;
    const roles = Object.entries(value ?? {}).filter(([role]) => !reading.includes(role));
    return isWithin(Object.fromEntries(roles), inherited[key]);
  });
}

function checkSuited(base: Base, { relations }: DatasetReport, options: DatasetOptions, parts: string[]): void {
  rewriteUnless(
    parts.every((part) => isTablePart(part) || isLinkedPart(part)),
    "a part is no table of new rows",
  );
  rewriteUnless(keepsOptions(base.options, options), "the options change");
  // Their reports count the rows that were merged away, which are not stored.
  const losesCells = relations.some(({ columns, weight, undirected }) =>
    columns.some(({ name }) => undirected || name !== weight),
  );
  rewriteUnless(base.options.duplicateEdges !== "merge" || !losesCells, "edges with columns are merged");
}

function spliceParts(splicing: Splicing, read: ImportedParts, hasTable: (type: string) => boolean): ImportedParts {
  const { base, picked } = splicing;
  const names = ({ nodeTypes }: ImportedParts | StoredGraph): string[] => nodeTypes.map(({ name }) => name);
  rewriteUnless(isDeepStrictEqual(names(read), names(base)), "the types change");
  const counts = new Map(
    base.nodeTypes.map(({ name, count }, t) => [name, count + read.nodeTypes[t].count - picked.nodes[t].length]),
  );
  const relations = spliceRelations(splicing, read.relations, read.nodeTypes, counts);
  rewriteUnless(totalCount(relations.map(({ stored }) => stored)) <= LIMITS.edges, "there are too many edges");
  // Only a reference that is corrected takes an edge away.
  const losesEdges = base.relations.some(({ reference }, r) => reference && picked.edges[r].length > 0);
  const nodeTypes = read.nodeTypes.map((nodes, t) => {
    rewriteUnless(!nodes.ids === !base.nodeTypes[t].ids, "numbered nodes get ids");
    const spliced = spliceNodes(splicing, t, nodes, { relations: read.relations, losesEdges });
    rewriteUnless(splicing.report.tables || spliced.count <= 2 * base.nodeTypes[t].count, "most nodes are new");
    return { ...spliced, inOrderMet: !hasTable(nodes.name) };
  });
  return { nodeTypes, relations };
}

/** An inherited time has been found anew for every row. */
function shareInheritedTimes({ nodeTypes }: StoredGraph, { base, scratch }: Splicing): void {
  for (const [t, { inheritsTime, times }] of nodeTypes.entries()) {
    const old = base.nodeTypes[t];
    if (inheritsTime && times && old.inheritsTime && old.times) {
      times[0] = { ...times[0], values: asEdits(old.times[0].values, times[0].values, scratch) };
    }
  }
}

async function addSegment(
  context: ImportContext,
  base: Base,
  report: DatasetReport,
  files: LinkedFile[],
  append: Append,
): Promise<ImportedGraph> {
  const { draft, scratch, options, warnings } = context;
  const parts = files.map(({ part }) => part);
  checkSuited(base, report, options, parts);
  await verifyDataset(base.path, { id: base.id, mostBytes: VERIFIED_BYTES });
  const manifest = withSegments(readManifest(base.path), scratch);
  rewriteUnless(manifest.generation !== undefined, "the base is of 0.1.0");
  rewriteUnless(report.tables || manifest.nodeTypes.every(({ ids }) => ids), "numbered nodes get ids");

  const selection = new Selection(manifest, report);
  const reader = new UploadReader(selection);
  const reading = { ...context, options: mergeOptions(base.options, options), warnings: [] };
  if (report.tables) await selectForTables(reading, files, selection, reader);
  else await selectForGraph(reading, options, files as TableFile[], selection, reader);
  const picked = selection.finish();
  const folder = path.join(scratch, "excerpt");
  const excerpt = writeExcerpt(folder, manifest, report, picked);
  const splicing = {
    base: manifest,
    report,
    picked,
    excerpt,
    draft,
    scratch,
    doubtfulWords: [...reader.doubtfulWords],
  };

  function splice(read: ImportedParts): ImportedParts {
    // Which spelling is the commonest, only the whole column can tell.
    rewriteUnless(!warnings.some((warning) => warning.includes("Respelled ")), "spellings are merged");
    checkSound({
      nodeTypes: read.nodeTypes.map(({ name, count, columns }) => ({ name, count, ...columns.stored })),
      relations: read.relations.map(({ stored }) => stored),
    });
    return spliceParts(splicing, read, (type) => hasNodesTable(type, [...base.parts, ...parts], report));
  }
  const result = await append({ ...context, splice }, { ...base, path: folder });
  shareInheritedTimes(result.graph, splicing);
  return result;
}

/** A refusal of rows for their ids, numbers or dates is the same whatever else the base holds. One for a word may not be. */
function isFinal({ code, errors = [] }: Problem, { nodeTypes, relations }: DatasetReport): boolean {
  const tables = [...nodeTypes, ...relations, ...nodeTypes.flatMap(({ labels }) => labels ?? [])];
  const words = tables.flatMap(({ columns }) =>
    columns.filter(({ type, useless }) => useless === "empty" || !["number", "date", "vector"].includes(type)),
  );
  const isCertain =
    errors.length > 0 && errors.every(({ line, column }) => line && !words.some(({ name }) => name === column));
  return ["unknown-nodes", "invalid-rows"].includes(code) && isCertain;
}

/** The new version, whose arrays are the base's with edits. Where that would not be what `append` gives, it runs instead. */
export async function addRows(
  context: ImportContext,
  base: Base,
  report: DatasetReport,
  files: LinkedFile[],
  append: Append,
): Promise<ImportedGraph> {
  const warned = context.warnings.length;
  try {
    return { ...(await addSegment(context, base, report, files, append)), shares: base.path };
  } catch (error) {
    if (error instanceof Problem && isFinal(error, report)) throw error;
    // Anything else may come of a damaged base, which is then the better thing to say.
    if (!(error instanceof Problem || error instanceof NeedsRewrite)) {
      await verifyDataset(base.path, { id: base.id, thorough: true });
      throw error;
    }
    debug("The dataset is written again: %s", error.message);
  }
  context.warnings.length = warned;
  return append(context, base);
}
