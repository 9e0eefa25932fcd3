// The ways from an example's table through linked tables. A model follows references down to the rows that belong to the
// example, and from there up to the rows that those refer to:
//
//   customers <- orders <- lines -> products          a customer hears its orders, their lines, and those lines' products
//
// It never turns down again. A product's other lines would be many and arbitrary, and its summaries tell of them all.
import type { RelationName } from "../../graph/block.js";

export type Reference = RelationName & { reference?: boolean };

/** The most references between an example's table and a table that it reads. */
export const MOST_HOPS = 3;

/** By table: the fewest references that lead from it up to one of `ends`. */
function depthsBelow(references: Reference[], ends: string[]): Map<string, number> {
  const depths = new Map(ends.map((end) => [end, 0]));
  for (const [type, depth] of depths)
    for (const { src, dst } of references) if (dst === type && !depths.has(src)) depths.set(src, depth + 1);
  return depths;
}

/** The references along which a parent hears its children, and those along which a child hears its parent. */
export function routesFrom<R extends Reference>(relations: R[], ends: string[]): { down: R[]; up: R[] } {
  const references = relations.filter(({ reference }) => reference);
  const depths = depthsBelow(references, ends);
  const down = references.filter(({ dst }) => depths.has(dst));
  // A row that can be reached through only one parent would hear nothing new from it.
  const isOnlyWay = (relation: R): boolean =>
    !ends.includes(relation.src) &&
    down.includes(relation) &&
    down.every((other) => other === relation || other.src !== relation.src);
  return { down, up: references.filter((relation) => !isOnlyWay(relation)) };
}

/** The layers that reach the rows that belong to an example, and one table beyond them. */
export function layersThrough(relations: Reference[], ends: string[]): number {
  const depths = depthsBelow(
    relations.filter(({ reference }) => reference),
    ends,
  );
  const { up } = routesFrom(relations, ends);
  const hops = Array.from(depths, ([type, depth]) => depth + Number(up.some(({ src }) => src === type)));
  return Math.min(MOST_HOPS, Math.max(2, ...hops));
}

/** Each list of at most `hops` references that leads up to `type`, the child's first. The shortest come first. */
export function pathsUpTo<R extends Reference>(relations: R[], type: string, hops: number): R[][] {
  const references = relations.filter(({ reference }) => reference);
  const paths = references.filter(({ dst }) => dst === type).map((relation) => [relation]);
  for (const path of paths)
    for (const relation of path.length < hops ? references : [])
      if (relation.dst === path[0].src && !path.includes(relation)) paths.push([relation, ...path]);
  return paths;
}
