// A list model's score of one item for one entity, without parts of the graph.

import type { Query } from "../../network/subgraph/inputs.js";
import type { EdgeRow } from "../../network/subgraph/mirrors.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import { readRows } from "../../ops/rows.js";
import { pick } from "../../ranks/share.js";
import { tensor, tidy } from "../../tensor/tensor.js";
import type { Habits } from "../ranking/habits.js";
import { habitsOf } from "../ranking/habits.js";
import { scorePairs } from "../ranking/scorer.js";
import { queryAt } from "../ranking/timed-vectors.js";
import type { Explained } from "../subgraph/causes.js";
import type { ListNetwork } from "./ranker.js";
import { embeddingsIn, readingTime } from "./ranker.js";
import type { Snapshot } from "./snapshot.js";

export interface ListedItem {
  entity: number;
  item: number;
  snapshot: Snapshot;
  /** Which of the forecast's rows go with these edges, if any can. */
  cutBy(edges: EdgeRow[]): ((row: number) => boolean) | undefined;
}

/** What the score reads under one occlusion: the explained item, and then those of the entity's habits. */
interface Reading {
  occlusion: Occlusion;
  habits: Habits;
  items: Int32Array;
}

/** A row that is taken away also leaves the entity's habits, and the explained item's popularity. */
export function explainedItem(
  { ends, head, infer }: ListNetwork,
  { entity, item, snapshot, cutBy }: ListedItem,
): Explained {
  const entities = Int32Array.of(entity);
  const time = readingTime(snapshot);

  function withHistory<T>({ edges = [] }: Occlusion, use: () => T): T {
    const isCut = cutBy(edges);
    return isCut ? snapshot.history.withoutRows({ entities: [entity], items: [item] }, isCut, use) : use();
  }

  function readingOf(occlusion: Occlusion): Reading {
    const habits = withHistory(occlusion, () => habitsOf(snapshot, entities));
    const items = Int32Array.of(item, ...pick(snapshot.items, habits.destinations));
    return { occlusion, items, habits: { ...habits, destinations: habits.destinations.map((_, h) => h + 1) } };
  }

  /** The entity is a seed beside each item, so that they go without the same. */
  function queryOf(readings: Reading[]): Query {
    const items = Int32Array.from(readings.flatMap((reading) => [...reading.items]));
    return {
      ...queryAt([items.map(() => entity), items], time),
      without: readings.flatMap((reading) => Array.from(reading.items, () => reading.occlusion)),
    };
  }

  const scoreOf = ({ habits, items }: Reading, ofEntity: Float32Array, ofItems: Float32Array): number =>
    tidy(() => {
      const catalogue = head.catalogue(tensor(ofItems, [items.length, head.outputWidths[1]]), items, snapshot);
      const vectors = { catalogue, queries: head.queries(tensor(ofEntity, [1, ofEntity.length]), catalogue, habits) };
      const habit = items.indexOf(item, 1) - 1;
      if (head.repeatScores && habit >= 0) return head.repeatScores(vectors, habits).dataSync()[habit];
      return scorePairs(vectors, { sources: Int32Array.of(0), destinations: Int32Array.of(0) })[0];
    });

  function quantities(without: Occlusion[]): number[] {
    const readings = without.map(readingOf);
    let next = 0;
    const outputs = infer(
      queryOf(readings),
      (forward, { seedRows }) =>
        readings.map(({ items }) => {
          const from = next;
          next += items.length;
          return {
            ofEntity: readRows(forward.outputs[ends[0]], seedRows[0].slice(from, from + 1)),
            ofItems: readRows(forward.outputs[ends[1]], seedRows[1].slice(from, next)),
          };
        }),
      embeddingsIn(snapshot, ends[1]),
    );
    return readings.map((reading, i) =>
      withHistory(reading.occlusion, () => scoreOf(reading, outputs[i].ofEntity, outputs[i].ofItems)),
    );
  }

  return { query: queryAt([entities, Int32Array.of(item)], time), quantities, subgraphs: readingOf({}).items.length };
}
