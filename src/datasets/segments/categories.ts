// Splices changed rows into a column of words. New values take their places in natural order, which moves the codes.
import { holdsLabelSets, numberIn } from "../../spec/cells.js";
import { differsInNearlyAll } from "../../spec/id-like.js";
import { areDecimals, compareNaturally } from "../../spec/natural-order.js";
import type { ColumnReport } from "../../spec/report.js";
import { describeCategory } from "../columns/category.js";
import { MOST_COUNTED } from "../columns/hints.js";
import { MOST_COMPARED, spellingsOf } from "../columns/spellings.js";
import { uselessness } from "../columns/useless.js";
import { blankWords, wordType } from "../columns/words.js";
import { firstPlace, openElements, readPieces } from "../store/array-files.js";
import type { StoredCategory, StoredStrings } from "../store/manifest.js";
import { readStrings, stringReader } from "../store/open.js";
import { sampledRows } from "../store/sampled-rows.js";
import { ArrayEditor, OffsetsEditor } from "./array-editor.js";
import { rewriteUnless } from "./needs-rewrite.js";
import { eachDifference, readerOf, type TableChanges } from "./row-changes.js";

/** As many values as tell what kind of words a column holds. */
const SAMPLE = 1000;

const countOf = ({ offsets }: StoredStrings): number => offsets.length - 1;
const sampleOf = (values: StoredStrings): string[] => sampledRows(countOf(values), SAMPLE).map(stringReader(values));

/** A value that the base lacks, and the code of the first that it has after it. */
interface NewValue {
  text: string;
  before: number;
  /** In the imported excerpt. */
  code: number;
}

/** How a column's values change. */
export interface Recoding {
  values: StoredStrings;
  /** As in a segment's edits. */
  shifts: number[];
  /** For each value of the imported excerpt: its code in the base or -1, and in the new version. */
  oldCodes: number[];
  codes: number[];
}

function findValues(
  base: StoredStrings,
  read: string[],
): { oldCodes: number[]; added: NewValue[]; asNumbers: boolean } {
  const count = countOf(base);
  const textOf = stringReader(base);
  const asNumbers = count === 0 ? areDecimals(read) : areDecimals(sampleOf(base)) && areDecimals(readStrings(base));
  rewriteUnless(!asNumbers || areDecimals(read), "a column of numbers gains a word");
  const added: NewValue[] = [];
  const oldCodes = read.map((text, code) => {
    const before = firstPlace(0, count, (old) => compareNaturally(textOf(old), text, asNumbers) >= 0);
    if (before < count && textOf(before) === text) return before;
    added.push({ text, before, code });
    return -1;
  });
  return { oldCodes, added: added.sort((a, b) => compareNaturally(a.text, b.text, asNumbers)), asNumbers };
}

/** `unused` are the base's codes that no row has any more, rising. */
function recode(
  base: StoredStrings,
  oldCodes: number[],
  added: NewValue[],
  unused: number[],
  scratch: string,
): Recoding {
  const bytes = new ArrayEditor(base.bytes, scratch);
  const offsets = new OffsetsEditor(base.offsets, scratch);
  const codes = [...oldCodes];
  const froms: number[] = [];
  const rises: number[] = [];
  const changes: (Partial<NewValue> & { before: number })[] = [...added, ...unused.map((before) => ({ before }))];
  let rise = 0;
  for (const { text, before, code = 0 } of changes.sort((a, b) => a.before - b.before)) {
    const start = offsets.start(before);
    if (text === undefined) {
      bytes.splice(start, offsets.start(before + 1) - start, []);
      offsets.drop(before);
      rise--;
    } else {
      bytes.splice(start, 0, Buffer.from(text));
      offsets.insertBefore(before, Buffer.byteLength(text));
      codes[code] = before + rise++;
    }
    if (before === countOf(base)) continue;
    froms.push(before);
    rises.push(rise);
  }
  for (const [code, old] of oldCodes.entries()) {
    if (old >= 0) codes[code] += rises[firstPlace(0, froms.length, (i) => froms[i] > old) - 1] ?? 0;
  }
  const shifts = froms.flatMap((from, i) => (from === froms[i + 1] ? [] : [from, rises[i]]));
  return { values: { bytes: bytes.finish(), offsets: offsets.finish() }, shifts, oldCodes, codes };
}

export function editCodes(
  category: StoredCategory,
  read: StoredCategory,
  { changes, scratch }: TableChanges,
  { values, shifts, oldCodes, codes }: Recoding,
): StoredCategory {
  const editor = new ArrayEditor(category.codes, scratch);
  const codeAt = readerOf(read.codes);
  for (const { place, goes, comes } of changes) {
    const code = comes ? codeAt(comes.row) : -1;
    const isKnown = code < 0 || oldCodes[code] >= 0;
    if (goes && comes && isKnown && editor.base.at(place) === (oldCodes[code] ?? -1)) continue;
    editor.splice(place, goes ? 1 : 0, comes ? [codes[code] ?? -1] : []);
  }
  return { name: category.name, values, codes: editor.finish(shifts) };
}

/** By code, the base's rows: from its report, or else by a pass over the column. */
function countRows({ values, codes }: StoredCategory, { classes }: ColumnReport, table: TableChanges): Float64Array {
  if (classes) {
    const rows = new Map(classes.map(({ value, count }) => [value, count]));
    return Float64Array.from(readStrings(values), (value) => rows.get(value) ?? 0);
  }
  const counts = new Float64Array(countOf(values));
  if (counts.length === 0) return counts;
  rewriteUnless(!table.isMirrored, "an undirected relation's values would have to be counted");
  for (const piece of readPieces<Int32Array>(codes, Int32Array)) {
    for (let i = 0; i < piece.length; i++) if (piece[i] >= 0) counts[piece[i]]++;
  }
  return counts;
}

/** What an import that is given no type would call the column. It judges by the first values that it meets. */
function typeFound({ values, codes }: StoredCategory, filled: number): ColumnReport["type"] {
  const distinct = countOf(values);
  if (2 * distinct <= filled) return wordType(sampleOf(values), Infinity);
  const stored = openElements(codes);
  const met = new Set<number>();
  for (let row = 0; row < stored.length && met.size < Math.min(distinct, SAMPLE); row++) {
    if (stored.at(row) >= 0) met.add(stored.at(row));
  }
  return wordType([...met].map(stringReader(values)), 0);
}

export interface WordSetting {
  isLabel: boolean;
  /** The upload's cells, in any column, that may be a value or stand for a blank, as "None" and "NA" may. */
  doubtfulWords: string[];
}

/** Words are read by the company that they keep, which in the excerpt was only part of the column. */
function checkReading(
  values: StoredStrings,
  read: string[],
  added: NewValue[],
  report: ColumnReport,
  setting: WordSetting,
): void {
  const { name, type, numbers } = report;
  const sample = [...sampleOf(values), ...read];
  rewriteUnless(blankWords(sample).size === 0, `a value of ${name} now stands for a blank`);
  for (const word of setting.doubtfulWords) {
    const isAlike = blankWords([...sample, word]).has(word) === blankWords([...read, word]).has(word);
    rewriteUnless(isAlike, `${word} may or may not be a value of ${name}`);
  }
  // Among the excerpt's few words, numbers may have been taken for the rule.
  const gainsNumber = !numbers && report.distinct && added.some(({ text }) => numberIn(text) !== undefined);
  rewriteUnless(!(setting.isLabel && gainsNumber), `the label ${name} mixes numbers and words`);
  if (added.length === 0 || type === "text" || countOf(values) > MOST_COMPARED) return;
  const texts = new Set(added.map(({ text }) => text));
  // A base whose words hold digits fixes the column's type, and then no spellings are merged.
  if (!(setting.isLabel && numbers) && sample.some((word) => !texts.has(word) && /\d/.test(word))) return;
  const all = readStrings(values);
  const { groups, doubtful = [] } = spellingsOf(all);
  const alike = [...groups.flat().map((code) => all[code]), ...doubtful];
  rewriteUnless(!alike.some((text) => texts.has(text)), `${name} has another spelling of a value`);
}

export function editCategory(
  category: StoredCategory,
  read: StoredCategory,
  table: TableChanges,
  report: ColumnReport,
  setting: WordSetting,
): { stored: StoredCategory; report: ColumnReport; recoding: Recoding } {
  const { name, type } = report;
  const { rows } = table;
  const distinct = countOf(category.values);
  const texts = readStrings(read.values);
  const { oldCodes, added, asNumbers } = findValues(category.values, texts);
  // The values that are new are numbered on from the base's for now.
  const numbered = [...oldCodes];
  for (const [i, { code }] of added.entries()) numbered[code] = distinct + i;
  const codeAt = readerOf(read.codes);
  const gained = new Map<number, number>();
  let oldRows = rows;
  eachDifference(
    table,
    readerOf(category.codes),
    (row) => numbered[codeAt(row)] ?? -1,
    (code, copies) => {
      gained.set(code, (gained.get(code) ?? 0) + copies);
      oldRows -= copies;
    },
  );
  const missing = report.missing + (gained.get(-1) ?? 0);
  const loses = [...gained].some(([code, copies]) => code >= 0 && copies < 0);
  const hasHints = report.numbers || report.labels || holdsLabelSets(texts);
  const needsCounts = gained.size > 0 && (loses || (type === "category" && hasHints) || distinct <= MOST_COUNTED);
  const counts = needsCounts ? countRows(category, report, table) : undefined;
  const unused = [...gained].flatMap(([code, copies]) => (counts && counts[code] + copies === 0 ? code : []));

  const recoding = recode(
    category.values,
    oldCodes,
    added,
    unused.sort((a, b) => a - b),
    table.scratch,
  );
  const stored = editCodes(category, read, table, recoding);
  if (gained.size === 0) return { stored, report, recoding };
  checkReading(stored.values, texts, added, report, setting);
  const keepsType =
    setting.isLabel || typeFound(category, oldRows - report.missing) === typeFound(stored, rows - missing);
  rewriteUnless(keepsType, `${name} may change its type`);
  if (!counts) {
    const values = distinct + added.length;
    const use = uselessness(rows, missing, false, type === "category" && differsInNearlyAll(values, rows - missing));
    return { stored, recoding, report: { name, type, width: 1, missing, distinct: values, ...use } };
  }

  const values = readStrings(stored.values);
  rewriteUnless(values.length === 0 || areDecimals(values) === asNumbers, `${name} changes its order`);
  const newCounts = new Float64Array(values.length).fill(-1);
  for (const [i, { code }] of added.entries()) newCounts[recoding.codes[code]] = gained.get(distinct + i) ?? 0;
  for (let old = 0, code = 0; old < distinct; old++) {
    const count = counts[old] + (gained.get(old) ?? 0);
    if (count === 0) continue;
    while (newCounts[code] >= 0) code++;
    newCounts[code] = count;
  }
  const described = describeCategory(name, type, values, newCounts, rows);
  const staysNumeric = !setting.isLabel || distinct === 0 || !report.numbers === !described.numbers;
  rewriteUnless(staysNumeric, `the label ${name} mixes numbers and words`);
  return { stored, report: described, recoding };
}
