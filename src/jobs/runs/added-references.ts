// Rows that a prediction adds to linked tables. They name their parents in cells, and may inherit their times.
import { joinKey, plainKey, splitKey } from "../../datasets/linked/key-cells.js";
import { givenTime } from "../../engine/features/given-cells.js";
import type { GraphData, NodeSet, Relation } from "../../engine/graph/data.js";
import type { GivenNode, Growth } from "../../engine/graph/growth.js";
import { viewArray } from "../../engine/storage/arrays.js";
import { meansMissing } from "../../spec/cells.js";

type Keys = Record<string, string[]>;

export const columnsOf = ({ name, dst }: Relation, keys: Keys): string[] =>
  keys[dst].length > 1 ? name.split("+") : [name];

/** The id of the parent that a row names. The cells of its key need not be repeated in `values`. */
export function parentNamed(
  reference: Relation,
  keys: Keys,
  id: string,
  values: GivenNode["values"],
): string | undefined {
  const key = keys[reference.src];
  const sent = new Map(Object.entries(values));
  const cells = columnsOf(reference, keys).map((column) =>
    plainKey(String(sent.get(column) ?? splitKey(id, key.length)[key.indexOf(column)] ?? "")),
  );
  return cells.some((cell) => cell === "" || (cells.length > 1 && meansMissing(cell))) ? undefined : joinKey(cells);
}

export function storedParentIs({ offsets, sources }: Relation, child: number, parent: number): boolean {
  const starts = viewArray(offsets, Float64Array);
  return (
    parent + 1 < starts.length &&
    viewArray(sources, Int32Array)
      .subarray(starts[parent], starts[parent + 1])
      .includes(child)
  );
}

/** Infinity for a new row that has none, which is as late as the last row. */
function timeOf(nodes: NodeSet, row: number, given?: GivenNode): number {
  const column = nodes.times?.find(({ name }) => name === nodes.time);
  if (!column) return -Infinity;
  const sent = given && givenTime({ column: column.name, value: given.values[column.name], pointer: given.pointer });
  const time = sent ?? viewArray(column.values, Float64Array)[row];
  return time === undefined || Number.isNaN(time) ? Infinity : time;
}

/** Gives each new row of a table that inherits its time the latest among its parents', unless it was sent one. */
export function inheritAddedTimes({ nodeTypes, relations }: GraphData, growth: Growth): void {
  const times = new Map<GivenNode, { column: string; time: number }>();
  for (const { name, count, time: column = "", inheritsTime } of nodeTypes) {
    for (const [row, given] of inheritsTime ? growth.nodes[name] : []) {
      if (row >= count && (given.values[column] ?? null) === null) times.set(given, { column, time: -Infinity });
    }
  }
  const links = relations.flatMap(({ src, dst }, r) => {
    const parents = nodeTypes.find(({ name }) => name === dst) as NodeSet;
    return [...growth.edges[r]].flatMap(([row, edges]) => {
      const given = growth.nodes[dst].get(row);
      return edges.flatMap(({ source }) => {
        const child = times.get(growth.nodes[src].get(source) as GivenNode);
        return child ? { child, parent: (given && times.get(given)) ?? { time: timeOf(parents, row, given) } } : [];
      });
    });
  });
  for (let isRising = links.length > 0; isRising; ) {
    isRising = false;
    for (const { child, parent } of links) {
      isRising ||= parent.time > child.time;
      child.time = Math.max(child.time, parent.time);
    }
  }
  for (const [given, { column, time }] of times) {
    if (Number.isFinite(time)) given.values = { ...given.values, [column]: time };
  }
}
