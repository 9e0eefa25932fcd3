import { expect, test } from "vitest";
import { below, keyOf } from "../../../src/engine/random.js";
import type { RelationReport } from "../../../src/spec/report.js";
import { imported, lines } from "../uploads.js";

const randomPairs = (seed: number, count: number, nodes: number): number[][] =>
  Array.from({ length: count }, (_, edge) => [0, 1].map((end) => below(keyOf(seed, "pairs", edge), end, nodes)));
const rising = (pairs: number[][]): number[][] => pairs.map((pair) => pair.toSorted((a, b) => a - b));

async function relationOf(pairs: number[][], idOf = (v: number) => `n${v}`, nodes?: string): Promise<RelationReport> {
  const edges = ["src,dst", ...pairs.map((pair) => pair.map(idOf))].join("\n");
  return (await imported({ edges, ...(nodes && { nodes }) })).report.relations[0];
}

test.each([1, 2, 3])("mutual counts the edges whose pair occurs turned round, seed %i", async (seed) => {
  const pairs = randomPairs(seed, 900 * seed, 20 * seed ** 2);
  const given = new Set(pairs.map(String));
  expect((await relationOf(pairs)).mutual).toBe(pairs.filter(([u, v]) => given.has(`${v},${u}`)).length);
});

test("a list is ordered by its ids or by the nodes' rows, and not by the order in which it meets them", async () => {
  const sparse = randomPairs(4, 200, 1e6);
  expect((await relationOf(sparse)).ordered).toBe(false);
  expect((await relationOf(rising(sparse))).ordered).toBe(true);
  expect((await relationOf(rising(sparse).map(([u, v]) => [v, u]))).ordered).toBe(true);
  expect((await relationOf([...rising(sparse), [2, 1], [3, 1], [4, 1]])).ordered).toBe(false);
  expect((await relationOf(rising(sparse).slice(0, 19))).ordered).toBe(false);

  const shuffled = (v: number): string => `n${(37 * v) % 101}`;
  const nodes = ["id", ...Array.from({ length: 101 }, (_, v) => shuffled(v))].join("\n");
  expect((await relationOf(rising(randomPairs(5, 200, 101)), shuffled, nodes)).ordered).toBe(true);
  expect((await relationOf(randomPairs(5, 200, 101), shuffled, nodes)).ordered).toBe(false);
});

test("linked counts the nodes that have an edge by each date", async () => {
  const { report } = await imported({
    "nodes.user": lines(
      "id,opened,closed / out,2024-01-05,2024-01-04 / in,2024-01-01,2024-01-06 / untimed,1990-01-01, / blank,2030-01-01,2030-01-01",
    ),
    "edges.user.pays.user": lines("src,dst,date / out,in,2024-01-05 / blank,in,"),
    "edges.bank.serves.user": lines("src,dst / b,untimed"),
  });
  expect(report.nodeTypes[0].columns.map(({ linked }) => linked)).toEqual([2, 1]);
});

test("an edge's label is named or called so, and is stored as any other column", async () => {
  const edges = lines("src,dst,label,class / a,b,0.5,x / b,c,1.5,y");
  expect((await imported({ edges })).report.relations[0]).toMatchObject({
    label: "label",
    columns: [{ type: "number" }, { type: "category" }],
  });
  expect((await imported({ edges }, { edges: { label: "class" } })).report.relations[0].label).toBe("class");
  expect((await imported({ edges }, { edges: { ignore: ["label"] } })).report.relations[0].label).toBeUndefined();
});

test("beside a time of day, the date is the time", async () => {
  const { report } = await imported({
    nodes: lines("id,Date,Time / a,2024-01-01,09:30 / b,2024-01-02,10:00"),
    edges: lines("src,dst,time,date / a,b,9:30:15,2024-01-03"),
  });
  expect([report.nodeTypes[0].time, report.relations[0].time]).toEqual(["Date", "date"]);
});
