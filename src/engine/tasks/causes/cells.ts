// A node's cells as a reply shows them.

import type { FeatureEffect } from "../../../spec/explanation.js";
import { formatTime } from "../../../spec/times.js";
import { exactCopyOf, isNumberColumn } from "../../graph/columns/cells.js";
import { rowReader, selectColumns } from "../../graph/columns/selection.js";
import type { NodeSet } from "../../graph/data.js";
import type { GivenNode } from "../../graph/growth.js";
import { cellOf } from "../../network/given-input.js";
import { viewArray } from "../../storage/arrays.js";
import { rounded } from "../../targets/head.js";

type Cell = FeatureEffect["value"];

/** By column, the values of one stored row. */
function storedNumbers(nodes: NodeSet, row: number, names: string[]): Map<string, Float32Array> {
  const selection = selectColumns(nodes, names);
  const values = new Float32Array(selection.width);
  rowReader(selection)(row, (place, value) => {
    values[place] = value;
  });
  let end = 0;
  return new Map(
    selection.columns.map(({ name, width }) => {
      end += width;
      return [name, values.subarray(end - width, end)];
    }),
  );
}

/** Gives the node's cell of one of these `columns`, or nothing for a blank. `given` is what a question says of it. */
export function cellReader(
  nodes: NodeSet,
  row: number,
  given: GivenNode | undefined,
  columns: string[],
): (column: string, index?: number) => Cell {
  const isStored = row < nodes.count;
  const numeric = [...new Set(columns)].filter((column) => isStored && isNumberColumn(nodes, column));
  const numbers = storedNumbers(nodes, isStored ? row : 0, numeric);
  function stored(column: string, index: number): Cell {
    const category = nodes.categories.find(({ name }) => name === column);
    if (category) return category.values[viewArray(category.codes, Int32Array)[row]];
    const times = nodes.times?.find(({ name }) => name === column);
    const exact = times ?? exactCopyOf(nodes, column);
    const value = exact ? viewArray(exact.values, Float64Array)[row] : numbers.get(column)?.[index];
    if (value === undefined || Number.isNaN(value)) return undefined;
    if (times) return formatTime(value, true);
    return exact || Number.isInteger(value) ? value : rounded(value);
  }
  return (column, index = 0) => {
    const { value } = cellOf(given, column);
    if (Array.isArray(value)) return value[index] ?? undefined;
    return value ?? (isStored ? stored(column, index) : undefined);
  };
}
