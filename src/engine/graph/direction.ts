// Which way messages pass along a relation that was stored one way only.
import type { RelationName } from "./block.js";
export type Direction = "in" | "both" | "undirected";

type Named = RelationName & { reverse?: string };

/** A relation as a model sees it: the edges of the stored relation `stored`, as they are, turned round, or both. */
export interface MessageRelation extends RelationName {
  stored: number;
  forward: boolean;
  backward: boolean;
}

export const isDirected = ({ reverse }: Named): boolean => reverse === undefined;

/** The stored relations in their order, followed by any that `direction` adds. A name with a slash is no upload's. */
export function messageRelations(relations: Named[], direction: Direction = "in"): MessageRelation[] {
  const added: MessageRelation[] = [];
  const kept = relations.map((relation, stored) => {
    const { src, name, dst } = relation;
    const turned = direction !== "in" && isDirected(relation);
    const joined = turned && direction === "undirected" && src === dst;
    if (turned && !joined)
      added.push({ src: dst, name: `${name}/out`, dst: src, stored, forward: false, backward: true });
    return { src, name, dst, stored, forward: true, backward: joined };
  });
  return [...kept, ...added];
}
