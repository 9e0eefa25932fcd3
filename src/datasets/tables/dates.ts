// Dates as people and spreadsheets write them. Each is respelled in ISO 8601, which spec/times.ts reads.
import type { DatasetOptions } from "../../spec/dataset-options.js";
import { parseTime } from "../../spec/times.js";

export type DateOrder = NonNullable<DatasetOptions["dateOrder"]>;

const LONGEST = 64;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const CLOCK = /(?:t|,? (?:at )?)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?([+-][\d:]+)?$/;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/])(\d\d?)\2(\d{4}|(?<=\/)\d\d)$/;
/** A short year needs padded fields, or version 1.2.10 would be a date. */
const DOTTED = /^(\d\d?)(\.) ?(\d\d?)\. ?(\d{4}|(?<=\d\d\.\d\d\.)\d\d)$/;
const DAY_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})\.?,?[-/ ]?(\d{4}|\d\d)$/;
const NAME_DAY = /^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?,?[-/ ](\d{4}|\d\d)$/;
/** Two digits from 40 to 68 are as likely a year of birth as one to come. */
const FIRST_DOUBTFUL_TIME = Date.UTC(2040, 0, 1) / 1000;
/** Spreadsheets count days from 30 December 1899. */
const SPREADSHEET_DAY_OF_1970 = 25_569;

const monthNamed = (name: string): string => String(1 + MONTHS.findIndex((month) => month.startsWith(name)));
const padded = (field: string | number): string => String(field).padStart(2, "0");

/** [year, month, day] */
function fieldsOf(day: string, order: DateOrder): string[] | undefined {
  let match = YEAR_FIRST.exec(day);
  if (match) return [match[1], match[3], match[4]];
  match = YEAR_LAST.exec(day) ?? DOTTED.exec(day);
  if (match) return order === "day-first" ? [match[4], match[3], match[1]] : [match[4], match[1], match[3]];
  match = DAY_NAME.exec(day);
  if (match) return [match[3], monthNamed(match[2]), match[1]];
  match = NAME_DAY.exec(day);
  return match ? [match[3], monthNamed(match[1]), match[2]] : undefined;
}

export const isIsoShaped = (cell: string): boolean => cell[4] === "-" && cell[7] === "-";

/** Seconds since 1970, in UTC unless there is an offset. Nothing for other text, numbers included. */
export function readDate(cell: string, order: DateOrder): number | undefined {
  if (cell.length > LONGEST) return undefined;
  const iso = isIsoShaped(cell) ? parseTime(cell) : undefined;
  if (iso !== undefined) return iso;
  const text = cell.trim().toLowerCase().replace(/\s+/g, " ").replace(WEEKDAY, "");
  const clock = CLOCK.exec(text);
  const fields = fieldsOf(text.slice(0, clock?.index), order);
  if (!fields) return undefined;
  const [year, month, day] = fields;
  const century = year.length === 4 ? "" : Number(year) < 69 ? "20" : "19";
  const [, hour = "0", minute = "00", seconds = "", half, offset = ""] = clock ?? [];
  if (half && Number(hour) > 12) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : hour;
  return parseTime(`${century}${year}-${padded(month)}-${padded(day)}t${padded(hours)}:${minute}${seconds}${offset}`);
}

/** Of a cell that `readDate` read as `time`. */
export const lacksCentury = (cell: string, time: number): boolean =>
  time >= FIRST_DOUBTFUL_TIME && !/(?<![+:\d])\d{4}/.test(cell);

export const isDotted = (cell: string): boolean => /^\s*\d\d?\./.test(cell);

/** Events that a column is usually named after when it holds their dates. */
const EVENT =
  /^(time|timestamp|datetime|when|birthday|deadline|expir(y|es)|last[\s_-]?(seen|login)|sign[\s_-]?up|born|joined|created|updated|modified|registered|hired|started|ended|published|released|founded|opened|closed)$/i;

/** Such as "date", "order_date", "birthDate", "created_at", "joined" or "dob", and not "sales_to_date" or "days_since_date". */
export function isDateHeader(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2");
  const isAmount = /[\s_-](to|since|until)[\s_-]/i.test(words);
  return EVENT.test(words) || (!isAmount && /(^|[^a-z])(date|dob)$|^date[^a-z]|[\s_](at|on)$/i.test(words));
}

/** A spreadsheet's day from 1927 to 2063, or a day such as 20240301. */
export const mayBeDay = (value: number): boolean =>
  (value >= 10_000 && value < 60_000) || (value > 19e6 && value < 21e6 && dateOfNumber(value) !== undefined);

/** A number that is said to be a date, by its digits: a year, a spreadsheet's day, 20240301, or Unix time. */
export function dateOfNumber(value: number): number | undefined {
  const digits = String(Math.trunc(value));
  if (value < 0) return undefined;
  if (digits.length === 4) return readDate(`${value}-01-01`, "day-first");
  if (digits.length === 5) return Math.round((value - SPREADSHEET_DAY_OF_1970) * 86_400);
  if (digits.length === 8) return readDate(digits.replace(/(....)(..)/, "$1-$2-"), "day-first");
  if (digits.length === 9 || digits.length === 10) return value;
  return digits.length === 12 || digits.length === 13 ? value / 1000 : undefined;
}
