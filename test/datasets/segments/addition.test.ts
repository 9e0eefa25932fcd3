import { expect, it } from "vitest";
import { lines, type Parts, sourceOf } from "../uploads.js";
import { Dice, HISTORIES } from "./histories.js";
import { added, contentOf, isShared, merge, type Version, versionOf } from "./versions.js";

const SEEDS = Number(process.env.SEGMENT_SEEDS ?? 2);
const DAYS = 4;

it.each(Object.entries(HISTORIES))(
  "stores a %s dataset's days as writing it again would",
  async (_, historyOf) => {
    let shared = 0;
    for (let seed = 1; seed <= SEEDS; seed++) {
      const dice = new Dice(Math.imul(seed, 0x9e3779b1));
      const history = historyOf(dice);
      let spliced = await versionOf(sourceOf(history.day(0), history.options));
      let rewritten = spliced;
      for (let day = 1; day <= DAYS; day++) {
        const parts = history.day(day);
        spliced = await added(spliced, parts);
        rewritten = await added(rewritten, parts, {}, true);
        if (dice.below(4) === 0) await merge(spliced);
        expect(contentOf(spliced), `seed ${seed}, day ${day}`).toEqual(contentOf(rewritten));
        if (isShared(spliced)) shared++;
      }
    }
    expect(shared).toBeGreaterThanOrEqual(0.85 * SEEDS * DAYS);
  },
  600_000,
);

const range = (count: number): number[] => [...Array(count).keys()];
const COLOURS = ["red", "green", "blue"];
const ring = range(80).flatMap((v) => [`n${v},n${(v + 1) % 80}`, `n${(v + 1) % 80},n${v}`]);
const nodes = [
  "id,label,x,colour,country",
  ...range(80).map((v) => `n${v},${v % 3},${v / 4},${COLOURS[v % 3]},${v === 60 ? "DE" : v >= 70 ? "NA" : "US"}`),
].join("\n");
const BASES: Record<string, Parts> = {
  ring: { nodes, edges: ["src,dst", ...ring].join("\n") },
  pairs: {
    "edges.user.buys.item": ["src,dst", ...range(50).map((v) => `u${v},i${v % 9}`)].join("\n"),
    "edges.item.sold.user": ["src,dst", ...range(50).map((v) => `i${v % 9},u${v}`)].join("\n"),
  },
  spaced: { edges: ["src,dst", ...ring, "n3,odd "].join("\n") },
};
const bases = new Map<string, Promise<Version>>();

it.each<[string, string, Parts, boolean]>([
  ["an edge without its mirror image", "ring", { edges: "src,dst / n50,n60" }, true],
  [
    "edges to both of two reverses",
    "pairs",
    { "edges.user.buys.item": "src,dst / u40,i1", "edges.item.sold.user": "src,dst / i1,u40" },
    true,
  ],
  ["an edge to one of two reverses", "pairs", { "edges.user.buys.item": "src,dst / u40,i1" }, false],
  ["the largest number's correction", "ring", { nodes: "id,x / n79,2" }, true],
  ["the correction of a value's last row", "ring", { nodes: "id,country / n60,US" }, true],
  ["a word that makes another a blank", "ring", { nodes: "id,country / n5,Germany" }, false],
  ["another spelling", "ring", { nodes: "id,colour / a,Red / b,Red" }, false],
  ["a new column", "ring", { nodes: "id,y / n50,1" }, false],
  ["a word among a label's numbers", "ring", { nodes: "id,label / a,high" }, false],
  ["a word among numbers", "ring", { nodes: "id,x / a,high" }, false],
  ["an unknown node", "ring", { edges: "src,dst / n50,n600 / n1," }, false],
  ["an id beside one with a space", "spaced", { edges: "src,dst / n50,new" }, true],
  ["the twin of an id with a space", "spaced", { edges: "src,dst / n50,odd" }, false],
])("takes %s as writing the dataset again would", async (_, name, tables, shares) => {
  if (!bases.has(name)) bases.set(name, versionOf(sourceOf(BASES[name])));
  const base = (await bases.get(name)) as Version;
  const parts = Object.fromEntries(Object.entries(tables).map(([part, text]) => [part, lines(String(text))]));
  const outcome = (rewrite: boolean): Promise<[boolean, unknown]> =>
    added(base, parts, {}, rewrite).then(
      (version) => [isShared(version), contentOf(version)],
      (problem) => [false, problem.toJSON()],
    );
  expect(await outcome(false)).toEqual([shares, (await outcome(true))[1]]);
});
