import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildCsc } from "../../../src/datasets/graph/csc.js";
import { Draft } from "../../../src/datasets/store/draft.js";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import { newFolder } from "../uploads.js";

const NODES = 7;
const pair = fc.tuple(fc.integer({ min: -1, max: NODES - 1 }), fc.nat(NODES - 1));
const settings = fc.record({ mirror: fc.boolean(), merge: fc.boolean(), bucketEdges: fc.integer({ min: 1, max: 60 }) });

test("edges come out by destination, source and row, however they are bucketed", () => {
  const property = fc.property(fc.array(pair, { maxLength: 60, size: "max" }), settings, (pairs, chosen) => {
    const all = pairs
      .flatMap(([u, v], row) => (u < 0 ? [] : [[v, u, row], ...(chosen.mirror && u !== v ? [[u, v, row]] : [])]))
      .sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
    const wanted = all.filter(([v, u], e) => !(chosen.merge && all[e - 1]?.[0] === v && all[e - 1][1] === u));

    const draft = new Draft(path.join(newFolder(), "draft"));
    const list = draft.write<Int32Array>("pairs", Int32Array, Int32Array.from(pairs.flat()));
    const { offsets, sources, order, merged } = buildCsc(draft, list, NODES, {
      ...chosen,
      keepOrder: true,
      rowOrder: (a, b) => a - b,
    });
    expect([...offsets]).toEqual(Array.from({ length: NODES + 1 }, (_, end) => wanted.filter(([v]) => v < end).length));
    expect([...viewArray<Int32Array>(sources, Int32Array)]).toEqual(wanted.map(([, u]) => u));
    expect(order && [...viewArray<Int32Array>(order, Int32Array)]).toEqual(wanted.map(([, , row]) => row));
    const once = (edges: number[][]): number => edges.filter(([v, u]) => !chosen.mirror || u <= v).length;
    expect(merged).toBe(once(all) - once(wanted));
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});

test("a list that is read in several pieces keeps its rows' numbers", () => {
  const rows = 300_000;
  const draft = new Draft(path.join(newFolder(), "draft"));
  // Row r leads from r to rows − 1 − r.
  const pairs = new Int32Array(2 * rows).map((_, i) => (i % 2 === 0 ? i >> 1 : rows - 1 - (i >> 1)));
  const list = draft.write<Int32Array>("pairs", Int32Array, pairs);
  const { sources, order = sources } = buildCsc(draft, list, rows, { mirror: false, merge: false, keepOrder: true });
  expect(order).not.toBe(sources);
  for (const array of [sources, order]) {
    expect(array.length).toBe(rows);
    expect(viewArray<Int32Array>(array, Int32Array).findIndex((value, e) => value !== rows - 1 - e)).toBe(-1);
  }
});
