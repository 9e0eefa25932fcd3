import { describe, expect, it } from "vitest";
import { rowFilter } from "../../../src/engine/forecast/filter.js";
import { imported, lines } from "../../datasets/uploads.js";

const ROWS = [
  { price: 0.1, paid: true, city: "Oslo", due: "2024-01-01" },
  { price: 0.3, paid: false, city: "Bern", due: "2024-02-01" },
  { price: null, paid: null, city: null, due: null },
  { price: 0, paid: true, city: "Bern", due: "2024-03-01" },
];
const nodes = ["id,price,paid,city,due", ...ROWS.map((row, i) => [`n${i}`, ...Object.values(row)].join())].join("\n");
const table = (await imported({ nodes, edges: lines("src,dst / n0,n1") })).nodes;

describe("a row filter", () => {
  it.each([
    [{ price: 0.1 }, [0]],
    [{ price: { above: 0.1 } }, [1]],
    [{ price: { below: "0.3" } }, [0, 3]],
    [{ price: { not: null } }, [0, 1, 3]],
    [{ paid: true }, [0, 3]],
    [{ paid: "no" }, [1]],
    [{ paid: { not: true } }, [1, 2]],
    [{ city: "bern" }, [1, 3]],
    [{ city: { in: ["Oslo", null, "Rome"] } }, [0, 2]],
    [{ due: { above: "2024-01-01" }, city: { not: "Oslo" }, paid: true }, [3]],
  ])("keeps the same rows for %j, stored or given", (where, kept) => {
    const passes = rowFilter(table, where);
    expect([...ROWS.keys()].filter((row) => passes(row))).toEqual(kept);
    expect([...ROWS.keys()].filter((row) => passes(ROWS.length, ROWS[row]))).toEqual(kept);
  });

  it("reads a cell that is left out as stored, or as a blank in a new row", () => {
    const passes = rowFilter(table, { city: "Oslo", paid: false });
    expect([0, 1, 9].map((row) => passes(row, { paid: false }))).toEqual([true, false, false]);
  });
});
