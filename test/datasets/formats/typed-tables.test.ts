import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import { cellsOf, edgesOf, type Imported, imported, lines, type Parts, refused, rowsOf } from "../uploads.js";

const pairs = (text: string): string => lines(`src,dst / ${text}`);
const reverses = ({ graph }: Imported): string[] => graph.relations.map(({ name, reverse }) => `${name}:${reverse}`);
const timesOf = ({ graph }: Imported, index = 0): number[] =>
  (graph.relations[index].times ?? []).flatMap(({ values }) => [...viewArray(values, Float64Array)]);

describe("types", () => {
  test("T8: user 1 and item 1 are two nodes, and the reverse is added", async () => {
    const shop = await imported({ "edges.user.likes.item": pairs("1,1 / 1,2") });
    expect(shop.counts).toEqual({ nodes: 3, edges: 4, addedEdges: 2 });
    expect(shop.report.relations).toMatchObject([
      { src: "user", name: "likes", dst: "item", reverse: "rev_likes" },
      { src: "item", name: "rev_likes", dst: "user", reverse: "likes", added: true, inDegree: { max: 2 } },
    ]);
    expect(edgesOf(shop, 1)).toEqual(["1>1", "2>1"]);
    expect(shop.warnings).toEqual([]);
  });

  test("a later table may add nodes to an earlier relation's types, but a dropped row adds none", async () => {
    const parts: Parts = {
      "edges.user.buys.item": pairs("a,x / ghost,y"),
      "edges.user.views.item": pairs("b,z"),
      "nodes.user": lines("id,label,split / a,, / b,, / c,,"),
    };
    expect((await refused(parts)).message).toContain('"ghost" is not in nodes.user.csv');
    const shop = await imported(parts, { unknownNodes: "drop" });
    expect(shop.report.nodeTypes).toMatchObject([{ count: 3, label: undefined, split: undefined }, { count: 2 }]);
    expect([...viewArray(shop.relation.offsets, Float64Array)]).toEqual([0, 1, 1]);
    expect(shop.warnings.filter((text) => text.includes("no edge"))).toEqual([
      'The type "user" has 1 node with no edge in any relation.',
    ]);
  });

  test("plain options serve the tables that have their columns, under a part's own", async () => {
    const shop = await imported(
      { "edges.u.buys.i": lines("a,b,at / 1,2,5"), "edges.u.views.i": lines("a,b / 3,4") },
      { edges: { src: "a", dst: "b", time: "at" }, "edges.u.views.i": { src: "b", dst: "a" } },
    );
    expect([edgesOf(shop, 0), edgesOf(shop, 1), timesOf(shop)]).toEqual([["1>2"], ["4>3"], [5]]);
  });

  const buys = { "edges.user.buys.item": pairs("a,x") };
  test.each<[Parts, DatasetOptions, string]>([
    [{ ...buys, "nodes.users": "id\na" }, {}, 'the type "user" has no table'],
    [{ edges: pairs("a,a"), "nodes.user": "id\na" }, {}, "no edges part names"],
    [{ edges: pairs("a,a"), "edges.node.edge.node": pairs("a,a") }, {}, "the same part"],
    [buys, { "edges.user.buy.item": { src: "src" } }, 'no "edges.user.buy.item" part'],
    [buys, { edges: { time: "when" } }, 'options.edges.time names "when"'],
    [{ "edges.user.buys.item": "a,bb,c\n1,2,3" }, {}, "options.edges.user.buys.item.src"],
    [{ "edges.user.buys.item": "src,dst" }, {}, 'no nodes of the type "user"'],
  ])("mismatch %# is named", async (parts, options, words) => {
    expect((await refused(parts, options)).message).toContain(words);
  });
});

describe("reverses", () => {
  test("a supplied one is known by its pairs, not by its name", async () => {
    const shop = await imported({
      "edges.user.buys.item": pairs("a,x / a,x / b,y"),
      "edges.item.rev_views.user": pairs("y,b / x,a"),
      "edges.user.views.item": pairs("a,y"),
      "edges.user.knows.user": pairs("a,b / b,a"),
    });
    expect(reverses(shop)).toEqual([
      "buys:rev_views",
      "rev_views:buys",
      "views:rev_views_2",
      "knows:knows",
      "rev_views_2:views",
    ]);
  });

  test("undirected mirrors only relations within a type", async () => {
    const parts = { "edges.u.knows.u": pairs("a,b"), "edges.u.buys.i": pairs("a,x / a,x") };
    const shop = await imported(parts, { undirected: true });
    expect(reverses(shop)).toEqual(["knows:knows", "buys:rev_buys", "rev_buys:buys"]);
    expect(shop.graph.relations.map(({ count }) => count)).toEqual([2, 2, 2]);
  });

  test("they are recognised exactly when the sets of pairs agree", async () => {
    const list = fc.array(fc.tuple(fc.nat(2), fc.nat(2)), { minLength: 1, maxLength: 5 });
    const turned = (edges: number[][]): number[][] => edges.map((edge) => edge.toReversed());
    const setOf = (edges: number[][]): string => [...new Set(edges.map(String))].sort().join(" ");
    const table = (edges: number[][]): string => pairs(edges.join(" / "));
    const property = fc.asyncProperty(list, list, fc.nat(2), async (forth, others, extra) => {
      const back = [...turned(forth), ...others.slice(0, extra)].slice(extra >> 1);
      const typed = await imported({ "edges.a.f.b": table(forth), "edges.b.g.a": table(back) });
      expect(typed.relation.reverse).toBe(setOf(turned(forth)) === setOf(back) ? "g" : "rev_f");
      const both = [...forth, ...back];
      const plain = await imported({ edges: table(both) });
      expect(reverses(plain)).toEqual([setOf(turned(both)) === setOf(both) ? "edge:edge" : "edge:undefined"]);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("an added one carries each edge's columns and time", async () => {
    const edges = lines("src,dst,w,kind,time / a,x,1,p,1700000001 / b,x,2,q, / a,y,3,r,1700000003");
    const shop = await imported({ "edges.user.buys.item": edges });
    const { numbers, categories } = shop.graph.relations[1];
    expect(edgesOf(shop, 1)).toEqual(["x>a", "y>a", "x>b"]);
    expect(rowsOf(numbers[0]).map(([w]) => w)).toEqual([1, 3, 2]);
    expect(cellsOf(categories[0])).toEqual(["p", "r", "q"]);
    expect(timesOf(shop, 0)).toEqual([1700000001, Number.NaN, 1700000003]);
    expect(timesOf(shop, 1)).toEqual([1700000001, 1700000003, Number.NaN]);
    expect(shop.report.relations.map(({ time }) => time)).toEqual(["time", "time"]);
  });
});

describe("times", () => {
  test("dates become seconds, and stay a column", async () => {
    const graph = await imported({ edges: lines("src,dst,Date / a,b,1970-01-02 / a,c,NA") });
    expect([timesOf(graph), graph.warnings]).toEqual([[86400, Number.NaN], []]);
    expect(graph.report.relations[0]).toMatchObject({ time: "Date", columns: [{ name: "Date" }] });
  });

  test("a word is refused in a named column, and unmakes a guessed one that is not mostly dates", async () => {
    const edges = lines("src,dst,date / a,b,2020-01-01 / a,c,noon");
    expect((await refused({ edges }, { edges: { time: "date" } })).message).toContain("is not a time");
    const guessed = await imported({ edges });
    expect([guessed.relation.count, timesOf(guessed)]).toEqual([2, []]);
    expect(guessed.warnings).toEqual([expect.stringContaining("is not the time")]);
  });

  test("numbers among dates are refused", async () => {
    const edges = lines("src,dst,date / a,b,2020-01-01 / a,c,2021");
    expect((await refused({ edges })).message).toContain("mixes numbers and dates");
  });
});
