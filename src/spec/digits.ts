/** An answer has seven digits, unless its target is so large beside its spread that float32 would blur it. */
export const needsFloat64 = (value: number): boolean =>
  Number.isFinite(value) && Number(value.toPrecision(7)) !== value;
