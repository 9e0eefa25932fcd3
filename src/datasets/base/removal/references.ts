// Follows a removal from the rows of a linked table to the rows that refer to them.
import { unworkable } from "../../../spec/problem.js";
import { KeyFinder } from "../../linked/key-cells.js";
import { referenceColumns } from "../../linked/parts.js";
import { listed, quoted } from "../../refusals.js";
import { openArray } from "../../store/array-files.js";
import { type OpenDataset, readStrings } from "../../store/open.js";
import type { RemovalContext } from "./list.js";

interface Reference {
  relation: OpenDataset["graph"]["relations"][number];
  /** Its rows would lose their key without it. */
  isInKey: boolean;
  childrenOf(parent: number): number[];
  /** The rows that name a key which their parent table lacks. */
  danglingAt(key: string): number[];
}

function danglingFinder({ dangling }: Reference["relation"], width: number): Reference["danglingAt"] {
  if (!dangling) return () => [];
  const children = openArray<Int32Array>(dangling.rows, Int32Array);
  const rows = new Map<string, number[]>();
  for (const [i, key] of readStrings(dangling.keys).entries())
    if (!rows.get(key)?.push(children[i])) rows.set(key, [children[i]]);
  const keys = [...rows.keys()];
  const places = new Map(keys.map((key, place) => [key, place]));
  const finder = new KeyFinder(
    { count: keys.length, text: (place) => keys[place], findText: (key) => places.get(key) ?? -1 },
    width,
  );
  return (key) => rows.get(keys[finder.find(key)]) ?? [];
}

/** A graph and a set of molecules have none, so there it only removes the rows themselves. */
export class References {
  private readonly all: Reference[];
  /** The ids that were listed, and that only dangling references had. */
  readonly danglingKeys = new Set<string>();

  constructor(private readonly context: RemovalContext) {
    const { tables = [] } = context.report;
    const names = tables.map(({ name }) => name);
    const stranger = context.options.unlink?.find((name) => !names.includes(name));
    if (stranger !== undefined) {
      const fix = names.length > 0 ? `The tables are ${listed(names)}.` : "Leave it out.";
      const detail = `options.unlink names ${quoted(stranger)}, which is not a linked table of the base. ${fix}`;
      throw unworkable("invalid-options", "/options/unlink", detail);
    }
    const keyOf = (table: string): string[] => tables.flatMap(({ name, id }) => (name === table ? (id ?? []) : []));
    const relations = context.dataset.graph.relations.filter(({ reference }) => reference);
    this.all = relations.map((relation) => {
      const width = keyOf(relation.dst).length;
      const columns = referenceColumns(relation.name, width > 1 ? [] : [relation.name]);
      const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
      const sources = openArray<Int32Array>(relation.sources, Int32Array);
      return {
        relation,
        isInKey: columns.every((column) => keyOf(relation.src).includes(column)),
        childrenOf: (parent) => [...sources.subarray(offsets[parent], offsets[parent + 1])],
        danglingAt: danglingFinder(relation, width),
      };
    });
  }

  /** `path` has the tables through which the removal came. */
  remove(table: string, rows: number[], path: string[] = []): void {
    const removed = this.context.removed.nodes(table);
    // A listed row is followed even if it has been reached before, by a path that stopped sooner.
    const fresh = rows.filter((row) => removed.add(row) || path.length === 0);
    if (fresh.length === 0) return;
    for (const reference of this.to(table))
      this.detach(reference, fresh.flatMap(reference.childrenOf), [...path, table]);
  }

  /** False if no row names the key. */
  removeDangling(table: string, key: string): boolean {
    let isFound = false;
    for (const reference of this.to(table)) {
      const children = reference.danglingAt(key);
      isFound ||= children.length > 0;
      this.detach(reference, children, [table]);
    }
    if (isFound) this.danglingKeys.add(key);
    return isFound;
  }

  private to(table: string): Reference[] {
    return this.all.filter(({ relation }) => relation.dst === table);
  }

  /** A removal never returns to a table that it came from: a manager's staff are not that manager's rows. */
  private detach({ relation, isInKey }: Reference, children: number[], path: string[]): void {
    const { removed, options } = this.context;
    const stays = !isInKey && (path.includes(relation.src) || options.unlink?.includes(relation.src));
    if (!stays) {
      this.remove(relation.src, children, path);
      return;
    }
    const links = removed.links(relation);
    for (const child of children) links.add(child);
  }
}
