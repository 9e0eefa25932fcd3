import fc from "fast-check";
import { expect, test } from "vitest";
import { StringTable } from "../../../src/datasets/store/string-table.js";

function intern(table: StringTable, text: string): number {
  const bytes = Buffer.from(`<${text}>`);
  return table.intern(bytes, 1, bytes.length - 1);
}

test("numbers strings as a Set orders them, and finds them again from its arrays", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "0", "é", "\ufeff", "😀"), maxLength: 4 });
  const property = fc.property(fc.array(text, { maxLength: 300, size: "max" }), text, (texts, other) => {
    const table = new StringTable();
    const distinct = [...new Set(texts)];
    expect(texts.map((item) => intern(table, item))).toEqual(texts.map((item) => distinct.indexOf(item)));
    const reopened = new StringTable(table.arrays());
    expect(distinct.map((_, i) => reopened.text(i))).toEqual(distinct);
    expect(reopened.findText(other)).toBe(distinct.indexOf(other));
  });
  fc.assert(property, { seed: 5 });
});

test("strings with the same hash stay apart", () => {
  const table = new StringTable();
  expect(["declinate", "macallums", "declinate"].map((text) => intern(table, text))).toEqual([0, 1, 0]);
  const { slots } = table.arrays();
  const hashes = slots.filter((_, i) => i % 2 === 0 && slots[i + 1] > 0);
  expect(hashes[0]).toBe(hashes[1]);
});

test("a lone surrogate does not find the replacement character", () => {
  const table = new StringTable();
  intern(table, "\ufffd");
  expect([table.findText("\ufffd"), table.findText("\ud800")]).toEqual([0, -1]);
});

test("size follows the total length, not the longest", () => {
  const table = new StringTable();
  intern(table, "x".repeat(3000));
  for (let i = 0; i < 50_000; i++) intern(table, `n${i}`);
  expect(Object.values(table.arrays()).reduce((sum, array) => sum + array.byteLength, 0)).toBeLessThan(50 * 50_000);
});
