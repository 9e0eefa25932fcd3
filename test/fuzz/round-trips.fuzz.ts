// What is written in a format reads back the same; and any text in a cell gives a value in range, or nothing.
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openNpy, readNpy } from "../../src/datasets/arrays/npy.js";
import { readEntries } from "../../src/datasets/molecules/entry.js";
import { readDate } from "../../src/datasets/tables/dates.js";
import { scanRows } from "../../src/datasets/tables/delimited.js";
import { NOT_NUMERIC, readNumber } from "../../src/datasets/tables/numbers.js";
import { openJsonLines } from "../../src/datasets/tables/sources/json-lines.js";
import { rowWriter } from "../../src/datasets/tables/sources/source.js";
import { spelledNumber } from "../../src/datasets/tables/spelled-numbers.js";
import { readVector } from "../../src/datasets/tables/vectors.js";
import { elementSymbol } from "../../src/engine/graph/elements.js";
import { readTensorFile, writeTensorFile } from "../../src/engine/storage/safetensors.js";
import { numberIn } from "../../src/spec/cells.js";
import { parseTime } from "../../src/spec/times.js";
import { npy, zip } from "../datasets/packing.js";
import { edgesOf, imported, newFolder, saved } from "../datasets/uploads.js";
import { RUNS, SEED } from "./chance.js";

/** `runs` is a multiple of the number asked for, by how cheap the property is. */
function holds<T>(name: string, runs: number, inputs: fc.Arbitrary<T>, property: (input: T) => unknown): void {
  const predicate = async (input: T): Promise<void> => void (await property(input));
  test(name, () => fc.assert(fc.asyncProperty(inputs, predicate), { seed: SEED, numRuns: Math.ceil(runs * RUNS) }));
}

const write = rowWriter();
const float = fc.float({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const some = <T>(item: fc.Arbitrary<T>, minLength = 1): fc.Arbitrary<T[]> =>
  fc.array(item, { minLength, maxLength: 6 });
const cell = fc.string({
  unit: fc.constantFrom(
    ..."0123456789.,-+eE %$()[]:/;T",
    "2024-03-01",
    "1/2/2024",
    "09:30",
    "nan",
    "inf",
    "999",
    "mar",
    "−",
  ),
  maxLength: 7,
});

holds("the importer and the engine agree on what number a cell holds", 50, cell, (text) => {
  const [read, meant] = [readNumber(write(1, [text]), 0), numberIn(text)];
  if (meant === undefined) expect(read).toBe(NOT_NUMERIC);
  else if (Math.abs(meant) === Infinity) expect(Math.abs(read)).toBe(Infinity);
  else expect(Math.fround(read) + 0).toBe(meant + 0);
});

holds("any cell is a finite time or none, and a spelled number or none", 50, cell, (text) => {
  for (const time of [parseTime(text), readDate(text, "day-first"), readDate(text, "month-first")]) {
    expect(Number.isFinite(time ?? 0)).toBe(true);
  }
  for (const mark of [".", ","] as const) expect(Number(spelledNumber(text, mark)?.plain ?? 0)).not.toBeNaN();
});

holds(
  "a vector reads back in any brackets and separators",
  10,
  fc.tuple(some(float, 2), fc.constantFrom("", "[]", "()", "{}"), fc.constantFrom(",", ", ", " ", "  ", ";", "; ")),
  ([values, [open = "", close = ""], separator]) => {
    const read: number[] = [];
    expect(readVector(write(1, [open + values.join(separator) + close, "9"]), 0, read)).toBe(true);
    expect(read.map(Math.fround)).toEqual(values);
  },
);

const word = fc.string({ unit: fc.constantFrom(..."ab1éñü"), minLength: 1, maxLength: 4 });
holds(
  "a table reads back in any encoding, delimiter and line ending",
  2,
  fc.record({
    rows: some(fc.tuple(word, word)),
    delimiter: fc.constantFrom(",", ";", "\t", "|", " "),
    newline: fc.constantFrom("\n", "\r\n", "\r"),
    encode: fc.constantFrom<(text: string) => Buffer>(
      (text) => Buffer.from(text),
      (text) => Buffer.from(`\ufeff${text}`),
      (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
      (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    ),
  }),
  async ({ rows, delimiter, newline, encode }) => {
    const [table, read]: string[][][] = [[["src", "dst"], ...rows], []];
    await scanRows(saved("t", encode(table.map((row) => row.join(delimiter)).join(newline))), (row) =>
      read.push(row.texts()),
    );
    expect(read).toEqual(table);
  },
);

const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom(...'"\\{}[]:,1e', "NaN", "Infinity") }),
);
holds(
  "JSON lines keep their strings and numbers",
  2,
  some(fc.tuple(anyText, fc.double({ noNaN: true, noDefaultInfinity: true }))),
  async (rows) => {
    const source = await openJsonLines(saved("t", rows.map(([text, x]) => JSON.stringify({ text, x })).join("\n")));
    const read: unknown[] = [];
    await source.rows((row) => read.push([row.text(0), Number(row.text(1))]));
    expect(read).toEqual(rows.map(([text, x]) => [text, x + 0]));
  },
);

holds(
  "an array reads back in any dtype, byte order and axis order",
  2,
  fc.tuple(
    fc.stringMatching(/^[<>]([iu][1248]|f[48])$/),
    fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 4 }),
    fc.boolean(),
  ),
  ([dtype, shape, fortran]) => {
    const values = Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => i);
    // The row-major place of the value that Fortran order stores `at`.
    const place = (at: number): number =>
      shape.reduce(([rest, index], size) => [Math.floor(rest / size), index * size + (rest % size)], [at, 0])[1];
    const bytes = npy(dtype, shape, fortran ? values.map(place) : values, fortran);
    expect([...readNpy(openNpy(saved("a", bytes)))]).toEqual(values);
  },
);

holds("edges are the same from each sparse format", 0.2, some(fc.tuple(fc.nat(3), fc.nat(3))), async (pairs) => {
  const ints = (values: number[]): Buffer => npy("<i8", [values.length], values);
  const npz = (format: string, members: Record<string, number[]>): Buffer =>
    zip({
      "format.npy": Buffer.concat([npy("|S3", [], []), Buffer.from(format)]),
      ...Object.fromEntries(
        Object.entries({ shape: [4, 4], data: pairs.map(() => 1), ...members }).map(([name, values]) => [
          `${name}.npy`,
          ints(values),
        ]),
      ),
    });
  const compressed = (axis: number): Record<string, number[]> => ({
    indptr: [0, 1, 2, 3, 4].map((line) => pairs.filter((pair) => pair[axis] < line).length),
    indices: pairs.toSorted((a, b) => a[axis] - b[axis]).map((pair) => pair[1 - axis]),
  });
  const entries = pairs.map(([row, column]) => `${row + 1} ${column + 1}`).join("\n");
  for (const parts of [
    { archive: npz("csr", compressed(0)) },
    { archive: npz("csc", compressed(1)) },
    { archive: npz("coo", { row: pairs.map(([row]) => row), col: pairs.map(([, column]) => column) }) },
    { edges: `%%MatrixMarket matrix coordinate pattern general\n4 4 ${pairs.length}\n${entries}` },
  ]) {
    expect(edgesOf(await imported(parts)).sort()).toEqual(pairs.map((pair) => pair.join(">")).sort());
  }
});

const coordinate = fc.integer({ min: -9e6, max: 9e6 }).map((value) => (value / 1e4).toFixed(4));
const atom = fc.tuple(fc.integer({ min: 1, max: 86 }), fc.tuple(coordinate, coordinate, coordinate));
holds("atoms read back from SDF and from XYZ", 1, some(atom), async (atoms) => {
  const counts = `${String(atoms.length).padStart(3)}  0  0  0  0  0  0  0  0  0999 V2000`;
  const sdf = [
    "m\n\n",
    counts,
    ...atoms.map(([z, at]) => `${at.map((x) => x.padStart(10)).join("")} ${elementSymbol(z)}`),
    "M  END",
  ];
  const xyz = [atoms.length, "m", ...atoms.map(([z, at]) => `${elementSymbol(z)} ${at.join(" ")}`)];
  const molecule = {
    elements: Uint8Array.from(atoms, ([z]) => z),
    positions: Float32Array.from(
      atoms.flatMap(([, at]) => at),
      Number,
    ),
  };
  for (const lines of [sdf, xyz])
    expect(await readEntries(saved("m", lines.join("\n")))).toMatchObject([{ id: "m", molecule }]);
});

const tensor = fc.float32Array().map((values) => ({ shape: [1, values.length], values }));
const plain = { noNullPrototype: true };
holds(
  "tensors and metadata read back from safetensors",
  0.5,
  fc.record({ metadata: fc.dictionary(word, anyText, plain), tensors: fc.dictionary(word, tensor, plain) }, plain),
  (content) => {
    const file = path.join(newFolder(), "tensors");
    writeTensorFile(file, content);
    expect(readTensorFile(file)).toEqual(content);
  },
);
