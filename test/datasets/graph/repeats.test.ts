import fc from "fast-check";
import { expect, test } from "vitest";
import { cellsOf, edgesOf, type Imported, imported, lines, rowsOf } from "../uploads.js";

const withAmounts = (data: Imported): string[] =>
  edgesOf(data).map((edge, e) => `${edge} ${rowsOf(data.relation.numbers[0])[e][0]}`);

test.each([
  ["a,b,5 / a,b,900 / b,a,70", [5, 900, 70]],
  ["a,b,5 / a,b,5 / a,b,5", [5, 5, 5]],
  ["a,b,5 / b,a,5", [5]],
  ["a,b,5 / a,b,5 / b,a,5 / b,a,", [5, 5, Number.NaN]],
])("undirected %j", async (rows, amounts) => {
  const data = await imported({ edges: lines(`src,dst,amount / ${rows}`) }, { undirected: true });
  expect(withAmounts(data)).toEqual(["b>a", "a>b"].flatMap((edge) => amounts.map((amount) => `${edge} ${amount}`)));
});

test("rows that differ only past float32's digits are two edges", async () => {
  const edges = lines("src,dst,transfer / a,b,1000000001 / b,a,1000000002");
  expect((await imported({ edges }, { undirected: true })).counts.edges).toBe(4);
});

test("undirected stores a row as often as it is listed in its commoner direction", async () => {
  const node = fc.constantFrom("a", "b", "c");
  const row = fc.tuple(node, node, fc.constantFrom("0", "5", "NaN"), fc.constantFrom("x", "y"));
  const property = fc.asyncProperty(
    fc.array(row, { minLength: 1, maxLength: 30, size: "max" }),
    fc.nat(1),
    async (rows, sparse) => {
      const zeros = new Array<number>(12 * sparse).fill(0);
      const header = ["src", "dst", "amount", "note", ...zeros.map((_, i) => `z${i}`)];
      const edges = [header, ...rows.map((cells) => [...cells, ...zeros])].join("\n");
      const data = await imported({ edges }, { undirected: true, edges: { types: { amount: "number" } } });
      const forth = rows.map(([u, v, amount, note]) => `${u}>${v} ${amount} ${note}`);
      const back = rows.map(([u, v, amount, note]) => `${v}>${u} ${amount} ${note}`);
      const wanted = [...new Set([...forth, ...back])].flatMap((edge) => {
        const counts = [forth, back].map((list) => list.filter((other) => other === edge).length);
        return new Array(Math.max(...counts)).fill(edge);
      });
      const notes = cellsOf(data.relation.categories[0]);
      expect(
        withAmounts(data)
          .map((edge, e) => `${edge} ${notes[e]}`)
          .sort(),
      ).toEqual(wanted.sort());
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 25 });
});

test("merge adds up weights, and says what it dropped", async () => {
  const edges = lines("src,dst,weight,note / a,b,1,p / b,a,1,p / a,b,,q / a,b,1,r / c,c,,s / c,c,,s");
  const directed = await imported({ edges }, { duplicateEdges: "merge" });
  expect(withAmounts(directed)).toEqual(["b>a 1", "a>b 2", "c>c NaN"]);
  expect(cellsOf(directed.relation.categories[0])).toEqual(["p", "p", "s"]);
  expect(directed.report.relations[0].columns[0]).toMatchObject({ numbers: "integers", missing: 1 });
  expect(directed.warnings.join()).toMatch(/merged 3 repeated edges.*"weight" is added up.*"note" is dropped/);
  // The second row is the first one's mirror image, and adds nothing.
  const undirected = await imported({ edges }, { duplicateEdges: "merge", undirected: true });
  expect(withAmounts(undirected)).toEqual(["b>a 2", "a>b 2", "c>c NaN"]);
});
