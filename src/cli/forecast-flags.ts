// A forecast and its conditions, as a person types them.
import type { Condition, ForecastRequest, Where } from "../spec/requests/forecast.js";
import { UsageError } from "./settings.js";

/** Such as "sum lines.amount 30d". A table's name has no dot, but it and the column's may have spaces. */
const FORECAST = /^(count|sum|mean|min|max|list)\s+([^.]+?)(?:\.(.+?))?\s+(\d\S*)$/is;
const COMPARISON = /^([^=!<>]+?)\s*(!=|=|<|>)\s*(?![=<>])(.*)$/s;

export function parseForecast(text: string): ForecastRequest {
  const match = FORECAST.exec(text.trim());
  if (!match) {
    throw new UsageError(
      `--forecast is count, sum, mean, min, max or list, then a table, then a window, all in quotes, as in ` +
        `"count orders 30d" or "sum lines.amount 30d". It is not "${text}".`,
    );
  }
  const [, of, table, column, window] = match;
  return { of: of.toLowerCase() as ForecastRequest["of"], table, ...(column && { column }), window };
}

/** A code such as 007 stays as it is spelled. */
const numberOrText = (text: string): number | string =>
  Number.isFinite(Number(text)) && `${Number(text)}` === text ? Number(text) : text;

function conditionOf(operator: string, text: string): Condition {
  if (operator === ">") return { above: numberOrText(text) };
  if (operator === "<") return { below: numberOrText(text) };
  const values = text.split(",").map((value) => (value.trim() === "" ? null : numberOrText(value.trim())));
  return operator === "=" ? { in: values } : { not: values };
}

/** Such as "channel=web,app and amount>10". */
export function parseWhere(text: string): Where {
  const conditions = new Map<string, Condition>();
  // An "and" that no comparison follows is part of a value.
  for (const clause of text.trim().split(/\s+and\s+(?=(?:(?!\sand\s)[^=<>])+[=<>])/i)) {
    const match = COMPARISON.exec(clause);
    if (!match) {
      throw new UsageError(
        `--where compares columns by =, !=, > or <, as in "channel=web,app and amount>10". It cannot read "${clause}".`,
      );
    }
    const [, column, operator, value] = match;
    const earlier = conditions.get(column) ?? {};
    const condition = conditionOf(operator, value);
    if (Object.keys(condition).some((test) => test in earlier))
      throw new UsageError(`--where has ${column}${operator} twice. Give it once; = and != take values with commas.`);
    conditions.set(column, { ...earlier, ...condition });
  }
  return Object.fromEntries(conditions);
}
