// What the text of a time means. The importer and a time split's bounds must agree on it.
import { DECIMAL } from "./cells.js";

const DATE =
  /^(\d{4})-(\d\d)-(\d\d)(?:[t ](\d\d):(\d\d)(?::(\d\d)([.,]\d+)?)? ?(?:z|utc|([+-])(\d\d)(?::?(\d\d))?)?)?$/;

/** As databases write nearly every time. */
const PLAIN_DATE =
  /^[12]\d{3}-(?:0[1-9]|1[0-2])-[0-3]\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.0+)?(?:Z|\+00(?::00)?)?)?$/;

const twoDigits = (text: string, at: number): number =>
  at < text.length ? 10 * (text.charCodeAt(at) - 0x30) + text.charCodeAt(at + 1) - 0x30 : 0;

/** Of a PLAIN_DATE, read without making strings of its fields. */
function plainTime(text: string): number | undefined {
  const year = 100 * twoDigits(text, 0) + twoDigits(text, 2);
  const month = twoDigits(text, 5) - 1;
  const day = twoDigits(text, 8);
  const midnight = Date.UTC(year, month, day);
  if (day === 0 || (day > 28 && midnight >= Date.UTC(year, month + 1, 1))) return undefined;
  return midnight / 1000 + 3600 * twoDigits(text, 11) + 60 * twoDigits(text, 14) + twoDigits(text, 17);
}

/** A number as it is, or an ISO 8601 date as seconds since 1970, in UTC unless it has an offset. Nothing for a blank. */
export function parseTime(text: string): number | undefined {
  if (PLAIN_DATE.test(text)) return plainTime(text);
  const cell = text.trim().toLowerCase();
  if (DECIMAL.test(cell)) return Number.isFinite(Number(cell)) ? Number(cell) : undefined;
  const match = DATE.exec(cell);
  if (!match) return undefined;
  const fields = match.slice(1).map((field = "0") => Number(field.replace(",", ".")));
  const [year, month, day, hour, minute, second, fraction, , offsetHours, offsetMinutes] = fields;
  const midnight = new Date(0);
  midnight.setUTCFullYear(year, month - 1, day);
  // A Date takes 30 February for a day in March.
  if (midnight.getUTCMonth() !== month - 1) return undefined;
  if (hour > 23 || minute > 59 || second > 60 || offsetHours > 23 || offsetMinutes > 59) return undefined;
  const offset = (match[8] === "-" ? -1 : 1) * (60 * offsetHours + offsetMinutes);
  return midnight.getTime() / 1000 + 3600 * hour + 60 * (minute - offset) + second + fraction;
}

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
export const DURATION_PATTERN = "^\\d{1,12}(\\.\\d{1,9})?[smhdw]$";

/** In seconds. The text matches DURATION_PATTERN. */
export const parseDuration = (text = "0s"): number => Number(text.slice(0, -1)) * UNIT_SECONDS[text.slice(-1)];

/** In seconds from 1970: nearly the year 9999. */
const FARTHEST_DATE = 2.5e11;

/** As ISO 8601 for a column of dates, and otherwise as the number that it is. */
export const formatTime = (time: number, isDate: boolean): string =>
  isDate && Math.abs(time) < FARTHEST_DATE ? new Date(Math.round(1000 * time)).toISOString() : String(time);

/** `formatTime` for many times. Whole seconds are put together from their day's text and their clock's. */
export function timeFormatter(isDate: boolean): (time: number) => string {
  const days = new Map<number, string>();
  const clocks = new Array<string | undefined>(UNIT_SECONDS.d);
  return (time) => {
    if (!isDate || !Number.isInteger(time) || Math.abs(time) >= FARTHEST_DATE) return formatTime(time, isDate);
    const day = Math.floor(time / UNIT_SECONDS.d);
    const second = time - day * UNIT_SECONDS.d;
    if (!days.has(day)) days.set(day, formatTime(time, true).split("T")[0]);
    clocks[second] ??= formatTime(second, true).slice("1970-01-01".length);
    return `${days.get(day)}${clocks[second]}`;
  };
}
