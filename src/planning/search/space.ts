// Values from a search space. Each is a hash of its key, so that a search can repeat.

import { isDeepStrictEqual } from "node:util";
import { below, keyOf, normal, uniform } from "../../engine/random.js";
import type { Dimension, Fields, FieldValue, Range, Space } from "../../spec/requests/search.js";
import { variableFields } from "./fields.js";

/** Of a change within a range, as a share of its length. */
const STEP_DEVIATION = 0.25;
/** The share of changes in a list of numbers that go to the next value up or down. */
const NEXT_SHARE = 0.75;

const isNumber = (value: FieldValue): value is number => typeof value === "number";
const clamp = ({ min, max }: Range, value: number): number => Math.min(max, Math.max(min, value));

/** From 0 at `min` to 1 at `max`. */
function placeOf(range: Range, value: number): number {
  const { min, max, log } = range;
  const within = clamp(range, value);
  return log ? Math.log(within / min) / Math.log(max / min) : (within - min) / (max - min);
}

function valueAt(path: string, range: Range, place: number): number {
  const { min, max, log } = range;
  const value = log ? min * (max / min) ** place : min + (max - min) * place;
  const isWhole = (variableFields().get(path) as { type?: string } | undefined)?.type === "integer";
  return clamp(range, isWhole ? Math.round(value) : Number(value.toPrecision(3)));
}

function nearestValue(path: string, dimension: Dimension, value: FieldValue): FieldValue {
  if (!Array.isArray(dimension)) return isNumber(value) ? clamp(dimension, value) : valueAt(path, dimension, 0.5);
  if (dimension.some((listed) => isDeepStrictEqual(listed, value))) return value;
  if (!isNumber(value) || !dimension.every(isNumber)) return dimension[0];
  return dimension.reduce((a, b) => (Math.abs(b - value) < Math.abs(a - value) ? b : a));
}

const anyValue = (path: string, dimension: Dimension, key: number): FieldValue =>
  Array.isArray(dimension) ? dimension[below(key, 0, dimension.length)] : valueAt(path, dimension, uniform(key, 0));

function changedValue(path: string, dimension: Dimension, value: FieldValue, key: number): FieldValue {
  if (!Array.isArray(dimension)) {
    if (!isNumber(value)) return anyValue(path, dimension, key);
    return valueAt(path, dimension, placeOf(dimension, value) + STEP_DEVIATION * normal(key, 1));
  }
  let others = dimension.filter((listed) => !isDeepStrictEqual(listed, value));
  if (isNumber(value) && others.every(isNumber) && uniform(key, 1) < NEXT_SHARE) {
    const down = Math.max(...others.filter((listed) => listed < value));
    const up = Math.min(...others.filter((listed) => listed > value));
    others = [down, up].filter(Number.isFinite);
  }
  return others.length > 0 ? anyValue(path, others, key) : value;
}

const mapSpace = (space: Space, choose: (path: string, dimension: Dimension) => FieldValue): Fields =>
  Object.fromEntries(Object.entries(space).map(([path, dimension]) => [path, choose(path, dimension)]));

/** The point of the space that is nearest to these values. */
export const nearestPoint = (space: Space, values: Fields): Fields =>
  mapSpace(space, (path, dimension) => nearestValue(path, dimension, values[path]));

export const anyPoint = (space: Space, key: number): Fields =>
  mapSpace(space, (path, dimension) => anyValue(path, dimension, keyOf(key, path)));

/** New values for one or two of the space's fields. */
export function smallChange(space: Space, values: Fields, key: number): Fields {
  const paths = Object.keys(space).sort();
  const chosen =
    paths.length === 0 ? [] : [0, 1].slice(below(key, 2, 2)).map((i) => paths[below(key, i, paths.length)]);
  return Object.fromEntries(
    chosen.map((path) => [path, changedValue(path, space[path], values[path], keyOf(key, path))]),
  );
}
