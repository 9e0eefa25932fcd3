// A row of a table without times is as late as the latest row that it refers to, directly or through other such rows.
import type { ImportContext } from "../context.js";
import type { ImportedNodes } from "../graph/assemble.js";
import { timesOf } from "../graph/linked.js";
import { openArray } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";

const COLUMN = "inherited_time";
/** While times spread, a row that nothing has dated is -Infinity, and one that waits on a row of unknown time is this. */
const UNKNOWN = Infinity;

/** A reference, seen from its parents: the children of v are `sources[offsets[v], offsets[v + 1])`. */
interface Children {
  table: string;
  times: Float64Array;
  offsets: Float64Array;
  sources: Int32Array;
}

/** The tables among `open` from which references lead to one of `timed`. */
function heirsAmong(open: string[], timed: string[], references: StoredRelation[]): string[] {
  const found = open.filter((name) => references.some(({ src, dst }) => src === name && timed.includes(dst)));
  const rest = open.filter((name) => !found.includes(name));
  return found.length === 0 ? [] : [...found, ...heirsAmong(rest, found, references)];
}

/** Raises all that descends from a row to its time. */
function raiseDescendants(children: Map<string, Children[]>, table: string, row: number, time: number): void {
  const tables = [table];
  const rows = [row];
  for (let v = rows.pop(); v !== undefined; v = rows.pop()) {
    for (const { table: child, times, offsets, sources } of children.get(tables.pop() ?? "") ?? []) {
      const goesOn = children.has(child);
      for (let edge = offsets[v]; edge < offsets[v + 1]; edge++) {
        if (times[sources[edge]] >= time) continue;
        times[sources[edge]] = time;
        if (!goesOn) continue;
        tables.push(child);
        rows.push(sources[edge]);
      }
    }
  }
}

/** Fills in `inherited`. `uploaded` has the times of the tables that came with them. */
function spread(
  uploaded: Map<string, Float64Array>,
  inherited: Map<string, Float64Array>,
  references: StoredRelation[],
): void {
  const children = new Map<string, Children[]>();
  for (const { src, dst, offsets, sources, dangling } of references) {
    const times = inherited.get(src) as Float64Array;
    const edges = {
      offsets: openArray<Float64Array>(offsets, Float64Array),
      sources: openArray<Int32Array>(sources, Int32Array),
    };
    // The missing parent may be one that came after the export ended.
    if (dangling) for (const row of openArray<Int32Array>(dangling.rows, Int32Array)) times[row] = UNKNOWN;
    const parentTimes = uploaded.get(dst);
    if (!parentTimes) children.set(dst, [...(children.get(dst) ?? []), { table: src, times, ...edges }]);
    for (let v = 0; parentTimes && v < parentTimes.length; v++) {
      const time = Number.isNaN(parentTimes[v]) ? UNKNOWN : parentTimes[v];
      for (let edge = edges.offsets[v]; edge < edges.offsets[v + 1]; edge++) {
        if (times[edges.sources[edge]] < time) times[edges.sources[edge]] = time;
      }
    }
  }
  // With the latest first, a table's rows raise each descendant at most once, whatever cycles there are.
  for (const table of children.keys()) {
    const times = inherited.get(table) as Float64Array;
    const order = Int32Array.from(times.keys()).sort((a, b) => times[b] - times[a] || 0);
    for (const row of order) raiseDescendants(children, table, row, times[row]);
  }
}

function addTimeColumn(
  { draft }: ImportContext,
  nodes: ImportedNodes,
  times: Float64Array,
  type: "date" | "number",
): void {
  const { stored, report } = nodes.columns;
  let name = COLUMN;
  while (report.some((column) => column.name === name)) name = `_${name}`;
  const missing = times.reduce((blanks, time) => blanks + Number(Number.isNaN(time)), 0);
  const column = { name, values: draft.write<Float64Array>("times", Float64Array, times) };
  nodes.columns = {
    stored: { ...stored, times: [column, ...(stored.times ?? [])] },
    report: [...report, { name, type, width: 1, missing }],
    time: name,
  };
}

/**
 * Gives a time column to each of the tables `open` that can inherit one, and returns by table the references that it
 * came through. A row that refers to nothing timed has existed from the first time in the data.
 */
export function inheritTimes(
  context: ImportContext,
  tables: ImportedNodes[],
  open: string[],
  all: StoredRelation[],
): Map<string, string[]> {
  const timed = tables.filter(({ columns }) => columns.time !== undefined);
  const uploaded = new Map(timed.map((nodes) => [nodes.name, timesOf(nodes) as Float64Array]));
  const names = heirsAmong(
    open.filter((name) => !uploaded.has(name)),
    [...uploaded.keys()],
    all,
  );
  const heirs = tables.filter(({ name }) => names.includes(name));
  if (heirs.length === 0) return new Map();
  const inherited = new Map(heirs.map(({ name, count }) => [name, new Float64Array(count).fill(-Infinity)]));
  const references = all.filter(({ src, dst }) => inherited.has(src) && (uploaded.has(dst) || inherited.has(dst)));
  spread(uploaded, inherited, references);

  let first = UNKNOWN;
  for (const times of uploaded.values()) for (const time of times) if (time < first) first = time;
  const areDates = timed.some(({ columns }) =>
    columns.report.some(({ name, type }) => name === columns.time && type === "date"),
  );
  for (const nodes of heirs) {
    const times = inherited.get(nodes.name) as Float64Array;
    for (let row = 0; row < times.length; row++) {
      const time = Math.max(times[row], first);
      times[row] = time === UNKNOWN ? Number.NaN : time;
    }
    addTimeColumn(context, nodes, times, areDates ? "date" : "number");
  }
  return new Map(names.map((table) => [table, references.filter(({ src }) => src === table).map(({ name }) => name)]));
}
