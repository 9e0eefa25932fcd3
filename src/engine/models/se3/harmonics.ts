// Real spherical harmonics, orthonormal, with y as the polar axis and no Condon–Shortley sign. Y[J, m] is at J² + J + m.

export const factorial = (n: number): number => (n <= 1 ? 1 : n * factorial(n - 1));

/** Of the offset from each pair's first atom to its second: (2·degrees − 1)² values a pair. */
export function pairHarmonics(positions: Float32Array, pairs: Int32Array, degrees: number): Float32Array {
  const orders = 2 * degrees - 1;
  const width = orders * orders;
  const norms = new Float64Array(width);
  for (let j = 0; j < orders; j++) {
    for (let a = 0; a <= j; a++)
      norms[j * j + j + a] = Math.sqrt(
        ((a > 0 ? 2 : 1) * (2 * j + 1) * factorial(j - a)) / (4 * Math.PI * factorial(j + a)),
      );
  }
  const result = new Float32Array((pairs.length / 2) * width);
  for (let p = 0; 2 * p < pairs.length; p++) {
    const from = 3 * pairs[2 * p];
    const to = 3 * pairs[2 * p + 1];
    const dx = positions[to] - positions[from];
    const dy = positions[to + 1] - positions[from + 1];
    const dz = positions[to + 2] - positions[from + 2];
    const length = Math.sqrt(dx * dx + dy * dy + dz * dz) || 1;
    // (z + ix)^a is sinᵃθ · (cos aφ + i sin aφ), and `first` the ath derivative of the ath Legendre polynomial.
    for (let a = 0, cos = 1, sin = 0, first = 1; a < orders; a++) {
      for (let j = a, before = 0, derivative = first; j < orders; j++) {
        const centre = j * j + j;
        result[p * width + centre - a] = norms[centre + a] * derivative * sin;
        result[p * width + centre + a] = norms[centre + a] * derivative * cos;
        const next = (((2 * j + 1) * dy * derivative) / length - (j + a) * before) / (j + 1 - a);
        before = derivative;
        derivative = next;
      }
      const turned = (cos * dz - sin * dx) / length;
      sin = (sin * dz + cos * dx) / length;
      cos = turned;
      first *= 2 * a + 1;
    }
  }
  return result;
}
