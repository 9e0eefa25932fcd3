// Chooses the column that says when a table's rows came to be. A date that was filled in later would let a model read
// a row before it existed, or hide it long after.
import type { DatasetOptions } from "../../spec/dataset-options.js";
import { type DateOrder, dateOfNumber, isDateHeader, mayBeDay, readDate } from "../tables/dates.js";
import { isFigure, type KeyedTable } from "./keys.js";
import { tableWords, wordsOf } from "./names.js";
import { cellOf, freeCells } from "./parts.js";

const anyOf = (stems: string): RegExp => new RegExp(`^(${stems.trim().split(/\s+/).join("|")})`);

const CREATION = anyOf(`creat insert added$ placed signup signed regist joined$ join$ opened$ enrol hire`);
const OTHER_EVENT = anyOf(`
  birth born$ dob$ bday death died updat modif chang edit last latest recent next first$ ship deliver dispatch fulfil
  cancel due expir deadline end(s|ed|date|time)?$ until$ to$ thru$ clos delet remov archiv return refund resolv complet
  finish paid$ settl approv confirm verif churn terminat left$ renew estimat expect requir promis schedul sync load
  export extract etl$ ingest`);
const COMPLETION = anyOf("complet finish ended$ paid$ settl clos resolv confirm approv");
const DELIVERY = anyOf("ship deliver dispatch fulfil");
const CHANGE = anyOf("updat modif chang edit");
const WHEN = /^(at|on|date|time|datetime|timestamp|ts|dt|utc)$/;
const PLAIN_TIME = /^(time|timestamp|ts)$/;
/** Seconds or milliseconds since 1970, from 1998 to 2096. */
const EPOCH = /^(9\d{8}|[1-3]\d{9})(\d{3})?(\.\d+)?$/;
/** The share of rows that must have the date. A row without one is read by no example. */
const FILLED = { creation: 0.5, other: 0.9 };
/** The share of a column's cells that must be dates. Should it become the time, the others are refused by line. */
const MOSTLY = 0.5;

export interface TimeChoice {
  cell: number;
  /** Its cells are numbers that stand for dates. */
  isEncoded: boolean;
}

interface DateColumn extends TimeChoice {
  /** For each of the sample's spread rows; NaN for a blank. */
  times: number[];
}

function readerOf(
  linked: KeyedTable,
  cell: number,
  order?: DateOrder,
): ((text: string) => number | undefined) | undefined {
  const name = linked.table.names[cell];
  const values = linked.sample.values(cell);
  const type = linked.roles.types?.[name];
  if (values.length === 0 || (type && type !== "date")) return undefined;
  const readable = (by: DateOrder): number => values.filter((text) => readDate(text, by) !== undefined).length;
  if (!values.every((text) => /^[\d.]+$/.test(text) && Number.isFinite(Number(text)))) {
    const best = order ?? (readable("day-first") >= readable("month-first") ? "day-first" : "month-first");
    return Math.max(readable("day-first"), readable("month-first")) >= MOSTLY * values.length
      ? (text) => readDate(text, best)
      : undefined;
  }
  const isDated = isDateHeader(name);
  const areEpochs = (isDated || WHEN.test(wordsOf(name).at(-1) ?? "")) && values.every((text) => EPOCH.test(text));
  const areDays = isDated && !PLAIN_TIME.test(name.toLowerCase()) && values.every((text) => mayBeDay(Number(text)));
  return type || areEpochs || areDays ? (text) => dateOfNumber(Number(text)) : undefined;
}

/** The columns of dates, be they written as such or as numbers. */
export function dateColumns(linked: KeyedTable, { dateOrder }: DatasetOptions): DateColumn[] {
  const { time } = linked.roles;
  const cells = [...freeCells(linked), ...(time ? [cellOf(linked, "time", time)] : [])];
  return cells.flatMap((cell) => {
    const read = readerOf(linked, cell, dateOrder);
    if (!read) return [];
    const times = linked.sample.spread.map((row) => (row[cell] === "" ? undefined : read(row[cell])) ?? Number.NaN);
    return { cell, times, isEncoded: linked.sample.values(cell).every((text) => Number.isFinite(Number(text))) };
  });
}

/** "ship" for both `shipped` and `shipments`. */
const rootOf = (word: string): string =>
  word === "paid"
    ? "pay"
    : word.replace(/(ed|ies|es?|s|(?<![aeo])y|(ment|ation|ion|al)s?)$/, "").replace(/(.)\1$/, "$1");

/** `returned_at` is a later event for an order, and the very event for a row of `returns`. */
const isTablesEvent = (word: string, table: string): boolean => rootOf(word) === rootOf(tableWords(table).at(-1) ?? "");

/** 2 for a name such as `created_at`, 1 for `date` or `order_date` in orders, 0 for any other and -1 for a later event. */
function standing(column: string, table: string): number {
  const words = wordsOf(column).filter((word) => !WHEN.test(word));
  const others = words.filter((word) => !isTablesEvent(word, table));
  const joined = others.join("");
  if (/^(firstseen|signedup|signup)$/.test(joined)) return 2;
  if (others.some((word) => OTHER_EVENT.test(word)) || /birth/.test(joined)) return -1;
  return others.some((word) => CREATION.test(word)) ? 2 : others.length === 0 ? 1 : 0;
}

const filledShare = ({ times }: DateColumn): number =>
  times.filter((time) => !Number.isNaN(time)).length / times.length;

/** The rows in which a column's date is no later than any other's. */
const timesEarliest = ({ times }: DateColumn, all: DateColumn[]): number =>
  times.filter((time, row) => !Number.isNaN(time) && !all.some((other) => other.times[row] < time)).length;

/** `dates` are those of its columns that hold dates. Plain numbers are times only where no table `hasDates`. */
export function chooseTime(linked: KeyedTable, dates: DateColumn[], hasDates: boolean): TimeChoice | undefined {
  const { table, roles, sample } = linked;
  const areNumbers = (cell: number): boolean => sample.values(cell).length > 0 && sample.values(cell).every(isFigure);
  if (roles.time === null) return undefined;
  if (roles.time !== undefined) {
    const cell = cellOf(linked, "time", roles.time);
    return dates.find((date) => date.cell === cell) ?? { cell, isEncoded: hasDates && areNumbers(cell) };
  }
  if (!hasDates) {
    const cell = freeCells(linked).find((at) => PLAIN_TIME.test(table.names[at].toLowerCase()) && areNumbers(at));
    return cell === undefined ? undefined : { cell, isEncoded: false };
  }
  const ranked = dates.flatMap((date) => {
    const rank = standing(table.names[date.cell], linked.name);
    return rank >= 0 && filledShare(date) >= FILLED[rank > 0 ? "creation" : "other"] ? { ...date, rank } : [];
  });
  const best = ranked.filter(({ rank }) => ranked.every((other) => other.rank <= rank));
  // A `created_at` that is the same throughout tells when the table was loaded.
  const varied = ranked.filter(({ times }) => new Set(times).size > 1);
  const finalists = [best.filter((date) => varied.includes(date)), varied, best].find(({ length }) => length > 0) ?? [];
  return finalists.toSorted((a, b) => timesEarliest(b, finalists) - timesEarliest(a, finalists))[0];
}

/**
 * For rows that have no other time: a date such as `paid_at`, if nearly all have it. It may hide a row for a while, but its
 * parent's time, or none, would show a customer all its future payments.
 */
export function completionTime(
  { table, roles }: KeyedTable,
  dates: DateColumn[],
  { followsEvent, isParent }: { followsEvent: boolean; isParent: boolean },
): TimeChoice | undefined {
  if (roles.time !== undefined) return undefined;
  const found = dates.filter((date) => {
    const [word = ""] = wordsOf(table.names[date.cell]).filter((part) => OTHER_EVENT.test(part));
    if (COMPLETION.test(word) && filledShare(date) >= FILLED.other) return true;
    // A line is as late as its order. An order has only its customer, who may be years older. A table that others refer to
    // may be the customers, whose last change tells that they stayed.
    const isLastResort = DELIVERY.test(word) || (!isParent && CHANGE.test(word));
    return !followsEvent && isLastResort && filledShare(date) >= FILLED.creation;
  });
  return found.toSorted((a, b) => timesEarliest(b, found) - timesEarliest(a, found))[0];
}
