// The rotation-invariant tensors of three degrees, in the real basis of harmonics.ts, with e3nn's signs.
import { factorial } from "./harmonics.js";

type Complex = [re: number, im: number];

const times = ([a, b]: Complex, [c, d]: Complex): Complex => [a * c - b * d, a * d + b * c];

/** ⟨j1 m1, j2 m2 | j3 m1 + m2⟩ by Racah's formula, less the factor that depends on the degrees alone. */
function coupling(j1: number, m1: number, j2: number, m2: number, j3: number): number {
  let sum = 0;
  for (let k = 0; k <= j1 + j2 - j3; k++) {
    const counts = [k, j1 + j2 - j3 - k, j1 - m1 - k, j2 + m2 - k, j3 - j2 + m1 + k, j3 - j1 - m2 + k];
    if (counts.every((count) => count >= 0))
      sum += (-1) ** k / counts.reduce((product, count) => product * factorial(count), 1);
  }
  const counts = [j1 + m1, j1 - m1, j2 + m2, j2 - m2, j3 + m1 + m2, j3 - m1 - m2];
  return sum * Math.sqrt(counts.reduce((product, count) => product * factorial(count), 1));
}

/** The complex components that real component `real` of degree l is made of. The phase (−i)^l keeps the result real. */
function complexParts(l: number, real: number): { m: number; factor: Complex }[] {
  const phase: Complex = [[1, 0, -1, 0][l % 4], [0, -1, 0, 1][l % 4]];
  const [a, half] = [Math.abs(real), Math.SQRT1_2];
  if (a === 0) return [{ m: 0, factor: phase }];
  const [below, above]: Complex[] =
    real > 0
      ? [
          [half, 0],
          [(-1) ** a * half, 0],
        ]
      : [
          [0, -half],
          [0, (-1) ** a * half],
        ];
  return [
    { m: -a, factor: times(phase, below) },
    { m: a, factor: times(phase, above) },
  ];
}

/** [2·output + 1, 2·input + 1, 2·order + 1], of norm 1. */
export function clebschGordan(input: number, output: number, order: number): Float64Array {
  const [inputs, orders] = [2 * input + 1, 2 * order + 1];
  const table = new Float64Array((2 * output + 1) * inputs * orders).map((_, i) => {
    let sum = 0;
    for (const first of complexParts(order, (i % orders) - order)) {
      for (const second of complexParts(input, (Math.floor(i / orders) % inputs) - input)) {
        const third = complexParts(output, Math.floor(i / orders / inputs) - output).find(
          ({ m }) => m === first.m + second.m,
        );
        if (!third) continue;
        const [re] = times(times(first.factor, second.factor), [third.factor[0], -third.factor[1]]);
        sum += re * coupling(order, first.m, input, second.m, output);
      }
    }
    return sum;
  });
  const norm = Math.hypot(...table);
  return table.map((value) => value / norm);
}
