import type { Chance } from "./chance.js";
import { type ArraySample, type Members, packed, type Sample } from "./samples.js";

/** None is a large count within the limits: a file may rightly declare 200 million nodes, and that takes a while. */
const NUMBERS = [
  0,
  1,
  2,
  3,
  4,
  -1,
  -2,
  0.5,
  1.5,
  3.5,
  255,
  256,
  65_535,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32,
  2 ** 53,
];
const EXTREMES = [1e21, 3e38, 1e39, -1e300, 5e-324, Number.NaN, Infinity, -Infinity];
const DTYPES = ["|b1", "|i1", "|u1", ">i2", "<i4", "<u4", "<i8", ">u8", "<f2", "<f4", "<f8", ">f8"];
const MARKS = [..."\"',;\t|\n\r \0#%[]{}()<>:=-+.\\/*&e0", "\r\n", '""', '\\"', "\ufeff", "é", "😀", "a", "a={ ", ' "'];
const WORDS = [
  ...["", "null", "true", "NA", "inf", "1e999", "-0", "[]", "{}", '""', "[1,2]", "[1e39, 1]", '{"a":{}}', "\\ud800"],
  ...["__proto__", "constructor", "toString", "length", "id", "label", "split", "weight", "time", "src", "train"],
  ...["2024-02-30", "01/02/2024", "1,5", "1.234,5", "(4)", "1e999%", "$3", "a|b", "&a [*a]", "ZZZZZZ1", "XFD1048576"],
];
/** Varints and lengths that lie; then pickles' opcodes, among them a list, a dict and a state that hold themselves. */
const BINARY = [
  ...[
    "\xff\xff\xff\xff\x0f",
    "\xfe\xff\xff\xff\x07",
    "\xfe\xff\xff\xff\xff\xff\x7f",
    "\xff\xff\xff\x7f",
    "\0\0\0\x80",
    "\x01",
    "\0",
  ],
  ...[
    "]q\x09h\x09a",
    "}q\x09K\0h\x09s",
    "q\x09h\x09b",
    "h\x63",
    "J\xff\xff\xff\xff",
    "\x8a\x06\0\0\0\0\0\x7f",
    ..."(N)]}tebR.",
  ],
].map((text) => Buffer.from(text, "latin1"));
/** Enough for quadratic time, or a recursion, to show. */
const LONG = 200_000;

const number = (chance: Chance): number => chance.of(chance.below(4) ? NUMBERS : EXTREMES);

function mutateBytes(bytes: Buffer, chance: Chance): Buffer {
  const [at, from] = [chance.below(bytes.length), chance.below(bytes.length)];
  const spliced = (removed: number, added: Uint8Array): Buffer =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
  const token = chance.of(BINARY);
  return chance.of([
    () => spliced(1, Buffer.of(bytes[at] ^ (1 << chance.below(8)))),
    () => spliced(1, Buffer.of(chance.below(256))),
    () => spliced(1, Buffer.of(bytes[at] + chance.of([-2, -1, 1, 2]))),
    () => bytes.subarray(0, at),
    () => spliced(1 + chance.below(8), Buffer.of()),
    () => spliced(0, bytes.subarray(from, from + chance.below(32))),
    () => spliced(chance.of([0, 1, token.length]), token),
    () => spliced(chance.of([0, 1, token.length]), token),
  ])();
}

function mutateText(text: string, chance: Chance): string | Buffer {
  const replaced = (pattern: RegExp, by: (old: string) => string): string => {
    const { index = 0, 0: old = "" } = chance.of([...text.matchAll(pattern)]) ?? {};
    return text.slice(0, index) + by(old) + text.slice(index + old.length);
  };
  const [digits, value, line] = [/-?\d+(\.\d+)?/g, /"[^"\n]{0,40}"|\[[^[\]]{0,40}\]|[\w.]+/g, /.*\n?/g];
  return chance.of<() => string | Buffer>([
    () => replaced(digits, () => String(number(chance))),
    () => replaced(digits, () => String(number(chance))),
    () => replaced(value, () => chance.of(WORDS)),
    () => replaced(/\w+/g, () => chance.of(WORDS)),
    () => replaced(value, () => chance.of(text.match(value) ?? [""])),
    () => replaced(/\b|$/gm, () => chance.of(MARKS)),
    () => replaced(line, (old) => chance.of(["", old + old])),
    () => mutateBytes(Buffer.from(text), chance),
    chance.of([
      () => replaced(/\b|$/gm, () => chance.of(MARKS).repeat(LONG)),
      () => replaced(value, () => `${"[".repeat(LONG / 10)}${"]".repeat(LONG / 10)}`),
      () => Buffer.from(chance.of(["", "\ufeff"]) + text, chance.of(["utf16le", "latin1"] as const)),
    ]),
  ])();
}

function mutateArray(array: ArraySample, chance: Chance): Sample {
  const { shape, values } = array;
  const changed = (list: number[]): number[] =>
    list.length ? list.with(chance.below(list.length), number(chance)) : list;
  const reshaped = (to: number[]): ArraySample => {
    const length = to.reduce((product, size) => product * size, 1);
    return { ...array, shape: to, values: Array.from({ length }, (_, i) => values[i % values.length] ?? 0) };
  };
  return chance.of<() => Sample>([
    () => ({ ...array, values: changed(values) }),
    () => ({ ...array, dtype: "<f8", values: changed(values) }),
    () => ({ ...array, dtype: "<f8", values: values.map((value) => value * chance.of([1, 0.5, 0.25])) }),
    () => ({ ...array, dtype: "<i8", values: Array(values.length).fill(number(chance)) }),
    () => ({ ...array, dtype: chance.of(DTYPES), fortran: chance.of([true, false]) }),
    () => ({ ...array, shape: changed(shape) }),
    () => ({
      ...array,
      shape: chance.of([
        [...changed(shape), 0],
        [0, ...changed(shape)],
        [...shape, 0],
      ]),
      values: [],
    }),
    () => reshaped(Array.from({ length: chance.below(4) }, () => chance.below(5))),
    () => mutateBytes(packed(array), chance),
  ])();
}

export function mutateMembers(members: Members, chance: Chance): Members {
  const names = Object.keys(members);
  const name = chance.of(names);
  const { [name]: member, ...others } = members;
  if (names.length > 1 && chance.below(20) === 0)
    return chance.of([others, { ...members, [name]: members[chance.of(names)] }]);
  return { ...members, [name]: mutate(member, chance) };
}

function mutate(sample: Sample, chance: Chance): Sample {
  if (typeof sample === "string") return mutateText(sample, chance);
  if (Buffer.isBuffer(sample) || chance.below(20) === 0) return mutateBytes(packed(sample), chance);
  if ("gzip" in sample) return { gzip: mutate(sample.gzip, chance) };
  if ("zip" in sample) return { zip: mutateMembers(sample.zip, chance) };
  if (!("frame" in sample)) return mutateArray(sample, chance);
  if (chance.below(3) === 0) return { ...sample, body: mutateBytes(sample.body, chance) };
  return { ...sample, metadata: mutate(sample.metadata, chance) as string | Buffer };
}
