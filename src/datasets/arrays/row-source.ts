/** A matrix that can be read more than once, in pieces of [some rows, width]. */
export interface RowSource {
  file: string;
  rows: number;
  width: number;
  pieces(): Iterable<Float64Array>;
}
