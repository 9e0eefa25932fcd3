const DECIMAL = /^-?\d+(\.\d+)?$/;

const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Leads each run of digits with its length, so that comparing text compares the numbers within. */
const sortKey = (text: string): string =>
  text.replace(/0*(\d+)/g, (_, digits: string) => `0${String.fromCharCode(Math.min(digits.length, 0xffff))}${digits}`);

/** Such values are ordered as numbers. */
export const areDecimals = (values: readonly string[]): boolean => values.every((value) => DECIMAL.test(value));

/** Compares two values as `naturalOrder` does, given whether all that it sorts `areDecimals`. */
export const compareNaturally = (a: string, b: string, asNumbers: boolean): number =>
  (asNumbers ? Number(a) - Number(b) : compareText(sortKey(a), sortKey(b))) || compareText(a, b);

/** The indices of `values` in natural order, "2" before "10", whatever the machine's locale. */
export function naturalOrder(values: readonly string[]): Int32Array {
  const order = Int32Array.from(values, (_, i) => i);
  if (areDecimals(values)) {
    const numbers = Float64Array.from(values, Number);
    return order.sort((a, b) => numbers[a] - numbers[b] || compareText(values[a], values[b]));
  }
  const keys = values.map(sortKey);
  return order.sort((a, b) => compareText(keys[a], keys[b]) || compareText(values[a], values[b]));
}
