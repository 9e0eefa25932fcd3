import fc from "fast-check";
import { expect, test } from "vitest";
import { openDataset } from "../../../src/datasets/store/open.js";
import { continues } from "../../../src/datasets/store/succession.js";
import { imported, lines, type Parts } from "../uploads.js";

const open = async (parts: Parts) => openDataset((await imported(parts)).folder);
const follows = async (later: Parts, earlier: Parts): Promise<boolean> =>
  continues(await open(later), await open(earlier));

const nodes = lines("id,age,town,born / a,1,x,2001-01-01 / b,2,y,2002-01-01 / c,3,x,2003-01-01");
const edges = lines("src,dst,amount / a,b,5 / a,b,6 / b,c,7");

test.each<[string, Parts, boolean]>([
  ["the same files", {}, true],
  [
    "rows and columns in another order, and a new row",
    { nodes: lines("id,born,town,age / d,2004-01-01,a,4 / c,2003-01-01,x,3 / b,2002-01-01,y,2 / a,2001-01-01,x,1") },
    true,
  ],
  ["one corrected cell", { nodes: nodes.replace("a,1", "a,9") }, true],
  ["other numbers under the same ids", { nodes: nodes.replace("a,1", "a,9").replace("b,2", "b,8") }, false],
  ["other words", { nodes: nodes.replaceAll(",x,", ",z,") }, false],
  ["other dates", { nodes: nodes.replaceAll("-01-01", "-02-01") }, false],
  ["another column", { nodes: nodes.replace("age", "rooms") }, false],
  ["other edges", { edges: lines("src,dst,amount / b,a,5 / b,a,6 / b,c,7") }, false],
  ["other values on the same edges", { edges: lines("src,dst,amount / a,b,1 / a,b,2 / b,c,7") }, false],
])("%s", async (_, changes, expected) => {
  expect(await follows({ nodes, edges, ...changes }, { nodes, edges })).toBe(expected);
});

test("molecules without titles are told apart by their atoms", async () => {
  const xyz = (element: string): Parts => ({ molecules: lines(`2 /  / C 0 0 0 / ${element} 1.2 0 0`) });
  expect([await follows(xyz("O"), xyz("O")), await follows(xyz("N"), xyz("O"))]).toEqual([true, false]);
});

test("a table too large to compare whole is judged by the share of its rows that remain", async () => {
  const rows = Array.from({ length: 4000 }, (_, e) => `n${e % 40},n${Math.floor(e / 40)}`);
  const earlier = await open({ edges: ["src,dst", ...rows].join("\n") });
  const keeps = fc.oneof(
    fc.shuffledSubarray(rows, { minLength: 1000, maxLength: 1600 }),
    fc.shuffledSubarray(rows, { minLength: 2400 }),
  );
  const property = fc.asyncProperty(keeps, async (kept) => {
    expect(continues(await open({ edges: ["src,dst", ...kept].join("\n") }), earlier)).toBe(kept.length > 2000);
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});
