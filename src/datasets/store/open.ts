import type { CategoryColumn, GraphData, Relation } from "../../engine/graph/data.js";
import { viewArray } from "../../engine/storage/arrays.js";
import type { DatasetReport } from "../../spec/report.js";
import { listed, quoted, refusal } from "../refusals.js";
import { fold } from "../tables/usual-names.js";
import { openArray, openElements } from "./array-files.js";
import {
  readManifest,
  type StoredCategory,
  type StoredColumns,
  type StoredNodes,
  type StoredRelation,
  type StoredStrings,
} from "./manifest.js";
import { splicedForEngine } from "./splice.js";
import { StringTable } from "./string-table.js";

export interface NodeIds {
  idOf(row: number): string;
  /** -1 for an unknown id. */
  rowOf(id: string): number;
}

export interface OpenDataset {
  graph: Omit<GraphData, "relations"> & { relations: (Relation & Pick<StoredRelation, "listed" | "dangling">)[] };
  ids(nodeType: string): NodeIds;
}

export function readStrings(stored: StoredStrings): string[] {
  const view = openArray<Uint8Array>(stored.bytes, Uint8Array);
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.length);
  const offsets = openArray<Float64Array>(stored.offsets, Float64Array);
  return Array.from({ length: offsets.length - 1 }, (_, i) => bytes.toString("utf8", offsets[i], offsets[i + 1]));
}

/** Reads single strings, where `readStrings` reads all. */
export function stringReader(stored: StoredStrings): (index: number) => string {
  const bytes = openElements(stored.bytes);
  const offsets = openElements(stored.offsets);
  return (index) => {
    const start = offsets.at(index);
    const text = Buffer.allocUnsafe(offsets.at(index + 1) - start);
    bytes.read(start, text);
    return text.toString();
  };
}

/** Values are decoded on first use: a column of names may have millions, which no job reads. */
function openCategory({ values: stored, ...column }: StoredCategory): CategoryColumn {
  let values: string[] | undefined;
  return {
    ...column,
    get values(): string[] {
      values ??= readStrings(stored);
      return values;
    },
  };
}

/** By node type, its time column. */
export type NodeTimes = Record<string, string | undefined>;

/** A folder of 0.1.0 does not mark its nodes' times, and only its report knows one that the options named. */
export const nodeTimesIn = (report?: DatasetReport | null): NodeTimes =>
  Object.fromEntries(report?.nodeTypes.map(({ name, time }) => [name, time]) ?? []);

/** An unmarked time is first among the dates. No other date has such a name, or is a number too. */
function unmarkedTime({ times = [], numbers }: StoredColumns): string | undefined {
  const name = times.at(0)?.name;
  if (name === undefined) return undefined;
  const isNumber = numbers.some(({ columns }) => columns.some((column) => column.name === name));
  return isNumber || ["time", "timestamp"].includes(fold(name)) ? name : undefined;
}

export function openIds({ ids, count }: Pick<StoredNodes, "ids" | "count">): NodeIds {
  if (!ids) return { idOf: String, rowOf: (id) => (/^(0|[1-9]\d*)$/.test(id) && Number(id) < count ? Number(id) : -1) };
  const table = new StringTable({
    bytes: viewArray<Uint8Array>(ids.bytes, Uint8Array),
    offsets: viewArray<Float64Array>(ids.offsets, Float64Array),
    slots: viewArray<Int32Array>(ids.slots, Int32Array),
  });
  return { idOf: (row) => table.text(row), rowOf: (id) => table.findText(id) };
}

const withoutTallies = ({ numbers }: StoredColumns): Pick<StoredColumns, "numbers"> => ({
  numbers: numbers.map(({ columns, matrix }) => ({ columns, matrix })),
});

/**
 * Arrays and id tables are mapped when they are used. Large ones that have segments are then spliced into
 * `scratchFolder`, which must last as long as the graph is used. Without one or a job's, they go into memory at once.
 */
export function openDataset(folder: string, nodeTimes: NodeTimes = {}, scratchFolder?: string): OpenDataset {
  const { nodeTypes, relations, structures } = splicedForEngine(readManifest(folder), scratchFolder);
  const opened = new Map<string, NodeIds>();
  return {
    graph: {
      ...(structures && { structures }),
      nodeTypes: nodeTypes.map(({ ids: _, labels, timeless, ...nodes }) => ({
        ...nodes,
        ...withoutTallies(nodes),
        time: timeless ? undefined : (nodes.time ?? nodeTimes[nodes.name] ?? unmarkedTime(nodes)),
        ...(labels && {
          labels: { ...labels, ...withoutTallies(labels), categories: labels.categories.map(openCategory) },
        }),
        categories: nodes.categories.map(openCategory),
      })),
      relations: relations.map((relation) => ({
        ...relation,
        ...withoutTallies(relation),
        categories: relation.categories.map(openCategory),
      })),
    },
    ids(nodeType: string): NodeIds {
      const nodes = nodeTypes.find(({ name }) => name === nodeType);
      if (!nodes) {
        const known = listed(nodeTypes.map(({ name }) => name));
        throw refusal("unknown-node-type", { detail: `There is no node type ${quoted(nodeType)}. Use ${known}.` });
      }
      const ids = opened.get(nodeType) ?? openIds(nodes);
      opened.set(nodeType, ids);
      return ids;
    },
  };
}
