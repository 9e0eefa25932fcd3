import fc from "fast-check";
import { expect, test } from "vitest";
import { ShortStrings } from "../../../src/datasets/store/short-strings.js";
import { StringBatch } from "../../../src/datasets/store/string-batch.js";
import { StringTable } from "../../../src/datasets/store/string-table.js";
import { LIMITS } from "../../../src/spec/limits.js";

test("batches number short and long strings as a Set orders them, whatever follows them", () => {
  const stem = fc.constantFrom("", "abcd", "abcdefghij");
  const ending = fc.string({ unit: fc.constantFrom("a", "\0", "é"), maxLength: 3 });
  const cell = fc.tuple(stem, ending, fc.constantFrom("", ",and much more", ";and yet others"));
  const property = fc.property(fc.array(fc.array(cell, { maxLength: 40, size: "max" })), (groups) => {
    const batch = new StringBatch(new StringTable(), new ShortStrings(), 40);
    const seen: string[] = [];
    for (const cells of groups) {
      const texts = cells.map(([start, end]) => start + end);
      for (const [i, text] of texts.entries())
        batch.add(Buffer.from(`<${text}${cells[i][2]}`), 1, 1 + Buffer.byteLength(text));
      batch.prefetch();
      const wanted = texts.map((text) => [
        text,
        seen.indexOf(text),
        seen.includes(text) ? seen.indexOf(text) : seen.push(text) - 1,
      ]);
      expect(texts.map((_, i) => [batch.text(i), batch.numberOf(i, false), batch.numberOf(i, true)])).toEqual(wanted);
      batch.clear();
    }
  });
  fc.assert(property, { seed: 4 });
});

test("a slot holds the largest node number", () => {
  const [short, key] = [new ShortStrings(), Int32Array.of(0, 0, 0, 1)];
  short.add(key, 0, LIMITS.nodes - 1);
  expect(short.find(key, 0, 0)).toBe(LIMITS.nodes - 1);
});
