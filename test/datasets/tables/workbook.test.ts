import { describe, expect, test } from "vitest";
import { edgesOf, idsOf, imported, refused } from "../uploads.js";
import { columnsOf, EDGES as edges } from "./cells.js";
import { number, text, workbook } from "./workbooks.js";

const sheet = (header: string[], ...rows: string[][]): string[][] => [
  ["id", ...header].map(text),
  ...rows.map((cells, row) => [text(`n${row}`), ...cells]),
];

async function read(rows: string[][], settings?: Parameters<typeof workbook>[1]): Promise<Record<string, unknown[]>> {
  return columnsOf(await imported({ nodes: workbook({ Sheet1: rows }, settings), edges }));
}

describe("cells are read as a spreadsheet shows them", () => {
  test.each([
    ["true", 43_890, 0],
    ["1", 43_890, 0],
    ["false", 45_352, 1462],
  ])("dates, with date1904=%s", async (date1904, march, january) => {
    const { day } = await read(sheet(["day"], [number(march + 0.5, 1)], [number(january, 1)]), { date1904 });
    expect(day).toEqual([Date.UTC(2024, 2, 1, 12) / 1000, Date.UTC(1904, 0, 1) / 1000]);
  });

  test("durations and times of day", async () => {
    const rows = sheet(["spent", "opens"], [number(1.5, 2), number(0.375, 3)], [number(90.25 / 86_400, 2), ""]);
    expect(await read(rows)).toEqual({ spent: [36 * 3600, 90.25], opens: [9 * 3600, Number.NaN] });
  });

  test("padded codes, flags and rich text", async () => {
    const sharedStrings = "<si><r><t>R&amp;</t></r><r><t>D</t></r><rPh><t>reading</t></rPh></si>";
    const rows = sheet(
      ["zip", "paid", "team"],
      [number(501, 4), 't="b"><v>1</v>', 't="s"><v>0</v>'],
      [number(10_001, 4), 't="b"><v>0</v>', text("a_x002D_b")],
    );
    const expected = { zip: ["00501", "10001"], paid: ["true", "false"], team: ["R&D", "a-b"] };
    expect(await read(rows, { sharedStrings })).toEqual(expected);
  });

  test("merged cells, under a merged title", async () => {
    const rows = [
      [text("Accounts")],
      ...sheet(["city", "a", "b"], [text("Oslo"), number(1), number(2)], ["", number(3)]),
    ];
    const merged = ["A1:D1", "B3:B4", "C4:D4"];
    expect(await read(rows, { merged })).toEqual({ city: ["Oslo", "Oslo"], a: [1, 3], b: [2, 3] });
  });

  test("cells without addresses", async () => {
    const rows = sheet(["a", "b"], ["", number(2)], [number(3), number(4)]);
    expect(await read(rows, { hasAddresses: false })).toEqual({ a: [Number.NaN, 3], b: [2, 4] });
  });

  test("a formula without its result is refused", async () => {
    const nodes = workbook({ Sheet1: sheet(["a"], [number(1)], ["><f>B2+1</f><v/>"]) });
    expect((await refused({ nodes, edges })).message).toContain("line 3: A formula was saved without its result");
  });
});

describe("a workbook of a whole graph", () => {
  const nodes = sheet(["age"], [number(30)], [number(40)], [number(50)]);
  const links = [["src", "dst"].map(text), ["n0", "n1"].map(text)];

  test.each(["edges", "nodes", "archive"])("gives both tables when it is sent as %s", async (part) => {
    for (const sheets of [
      { Nodes: nodes, Edges: links },
      { People: nodes, Calls: links },
    ] as const) {
      const data = await imported({ [part]: workbook(sheets as Record<string, string[][]>) });
      expect([columnsOf(data), edgesOf(data)]).toEqual([{ age: [30, 40, 50] }, ["n0>n1"]]);
      expect(data.warnings.join()).not.toContain("left out");
    }
  });

  test("may have types", async () => {
    const data = await imported({ edges: workbook({ "nodes-user": nodes, "edges-user-buys-item": links }) });
    expect(data.report.nodeTypes.map(({ name, count }) => `${name} ${count}`)).toEqual(["user 3", "item 1"]);
  });

  test("gives way to a table that is sent beside it", async () => {
    const data = await imported({ nodes: "id\nn1\nn0\n", edges: workbook({ Nodes: nodes, Edges: links }) });
    expect([idsOf(data), data.warnings[0]]).toEqual([["n1", "n0"], expect.stringContaining('left out "Nodes"')]);
  });
});
