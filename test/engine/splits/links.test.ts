import fc from "fast-check";
import { expect, it } from "vitest";
import { drawableGraph } from "../../../src/engine/graph/drawable.js";
import { type Pairs, pairsOf } from "../../../src/engine/graph/pairs.js";
import { splitLinks } from "../../../src/engine/splits/links.js";
import { resolveLinkSplit } from "../../../src/engine/tasks/link/options.js";
import { findRelation } from "../../../src/spec/defaults/look-up.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported, lines } from "../../datasets/uploads.js";

function splitOf(dataset: Imported, request: TrainRequest["split"], triple?: string[]) {
  const relation = findRelation(dataset.report, triple);
  const { src, name, dst } = relation;
  const split = splitLinks(dataset.graph, [src, name, dst], resolveLinkSplit(request, relation, 1).split);
  const named = ({ sources, destinations }: Pairs, from = src, to = dst) =>
    [...sources]
      .map((u, i) => `${dataset.idsOfType(from).idOf(u)}>${dataset.idsOfType(to).idOf(destinations[i])}`)
      .sort();
  const { relations } = drawableGraph(dataset.graph, {}, 0, { withheld: split.withheld });
  return {
    train: named(split.train),
    val: named(split.val),
    test: named(split.test),
    messages: Object.fromEntries(relations.map((own) => [own.name, named(pairsOf(own), own.src, own.dst)])),
  };
}

const unordered = (pair: string) => pair.split(">").sort().join();

it("keeps a held-out pair, its copies and its mirror image out of training and of the messages", async () => {
  const edges = fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { minLength: 30, maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(edges, fc.boolean(), async (list, undirected) => {
      const dataset = await imported({ edges: ["src,dst", "0,1", ...list].join("\n") }, { undirected });
      const { train, val, test, messages } = splitOf(dataset, { val: { fraction: 0.2 }, test: { fraction: 0.2 } });
      const parts = [train, val, test].map((part) => new Set(part.map(unordered)));
      const pairs = new Set([[0, 1], ...list].filter(([u, v]) => u !== v).map((pair) => unordered(pair.join(">"))));
      expect(parts.flatMap((part) => [...part]).sort()).toEqual([...pairs].sort());
      expect(new Set(train).size).toBe(train.length);
      if (undirected) expect(parts[0].size).toBe(train.length);
      const carried = new Set(messages.edge.map(unordered));
      expect([...pairs].filter((pair) => carried.has(pair)).sort()).toEqual([...parts[0]].sort());
    }),
    { seed: 7, numRuns: 15 },
  );
});

const shop = () =>
  imported({
    "edges.user.buys.item": lines(
      "src,dst,time,split / a,x,2024-01-01,train / b,x,2024-01-02,train / b,y,2024-02-01,valid / a,y,2024-03-01,test / a,x,2024-03-02,",
    ),
    "edges.user.views.item": lines("src,dst,timestamp / a,y,2024-01-01 / a,z,2024-01-05 / b,z,2024-02-09"),
  });
const BUYS = ["user", "buys", "item"];

it("by time, hides held-out pairs and every later edge in all relations", async () => {
  const dataset = await shop();
  const expected = {
    train: ["a>x", "b>x"],
    val: ["b>y"],
    test: ["a>y"],
    messages: { buys: ["a>x", "b>x"], rev_buys: ["x>a", "x>b"], views: ["a>z"], rev_views: ["z>a"] },
  };
  expect(splitOf(dataset, { val: { from: "2024-02-01" }, test: { from: "2024-02-15" } }, BUYS)).toEqual(expected);
  expect(splitOf(dataset, { kind: "time", val: { count: 1 }, test: { count: 1 } }, BUYS)).toEqual(expected);
  expect(splitOf(dataset, { val: { count: 1 }, test: { from: "2024-02-15" } }, BUYS)).toEqual(expected);
});

it("tells times apart that float32 cannot, and keeps equal times in one part", async () => {
  const times = [1, 2, 3, 4, 4, 5].map((second, i) => `u${i},i${i},${1_700_000_000 + second}`);
  const dataset = await imported({ "edges.user.buys.item": ["src,dst,time", ...times].join("\n") });
  expect(splitOf(dataset, { kind: "time", val: { count: 1 }, test: { count: 2 } })).toMatchObject({
    train: ["u0>i0", "u1>i1"],
    val: ["u2>i2"],
    test: ["u3>i3", "u4>i4", "u5>i5"],
  });
});

it("follows the edges' own split column by default", async () => {
  expect(splitOf(await shop(), {}, BUYS)).toMatchObject({ train: ["a>x", "b>x"], val: ["b>y"], test: ["a>y"] });
});

it.each([
  [{ test: { from: "soon" } }, /"soon"\. Give a number, or a date/],
  [{ val: { from: "2024-03-01" }, test: { from: "2024-02-01" } }, /start after the one before/],
  [{ val: { from: "2020-01-01" } }, /no pair to train on/],
  [{ val: { from: "2024-03-01" }, test: { count: 2 } }, /would start before/],
  [{ kind: "time", column: "when" }, /no column "when"/],
  [{ kind: "time", column: "split" }, /neither a number nor/],
  [{ kind: "given", column: "time" }, /marked train, val or test/],
  [{ kind: "random", test: { from: 3 } }, /reads no column and no times/],
  [{ val: { count: 2 }, test: { count: 2 } }, /no pair to train on|Lower its sizes/],
] as const)("refuses %j", async (request, message) => {
  const dataset = await shop();
  expect(() => splitOf(dataset, request, BUYS)).toThrow(message);
});
