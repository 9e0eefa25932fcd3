// How far coordinates are from a molecule's restraints, with the gradient. A point has four coordinates an atom:
// in the fourth dimension, atoms can pass each other.

export const AXES = 4;

export interface Distance {
  a: number;
  b: number;
  length: number;
  weight: number;
}

/** The triple product of the arms from `center` to `a`, `b` and `c` is to lie from `least` to `most`. */
export interface Volume {
  center: number;
  a: number;
  b: number;
  c: number;
  least: number;
  most: number;
}

/** weight · (1 + sign · cos(fold · φ)), for the dihedral angle φ of a–b–c–d. */
export interface Torsion {
  a: number;
  b: number;
  c: number;
  d: number;
  fold: 1 | 2 | 3;
  sign: 1 | -1;
  weight: number;
}

export interface Terms {
  distances: Distance[];
  /** These only push apart. */
  contacts: Distance[];
  volumes: Volume[];
  torsions: Torsion[];
  /** The weight of the fourth coordinates' squares. */
  flatten: number;
}

const VOLUME_WEIGHT = 0.3;
/** Keeps quotients finite where atoms coincide or lie in a line. */
const TINY = 1e-6;

function distanceStrain(distances: Distance[], pulls: boolean, point: Float64Array, gradient: Float64Array): number {
  let total = 0;
  for (let at = 0; at < distances.length; at++) {
    const { a, b, length, weight } = distances[at];
    const i = AXES * a;
    const j = AXES * b;
    const x = point[i] - point[j];
    const y = point[i + 1] - point[j + 1];
    const z = point[i + 2] - point[j + 2];
    const t = point[i + 3] - point[j + 3];
    const square = x * x + y * y + z * z + t * t + TINY;
    if (!pulls && square >= length * length) continue;
    const found = Math.sqrt(square);
    total += weight * (found - length) * (found - length);
    const force = (2 * weight * (found - length)) / found;
    for (let k = 0; k < AXES; k++) {
      const push = force * (point[i + k] - point[j + k]);
      gradient[i + k] += push;
      gradient[j + k] -= push;
    }
  }
  return total;
}

type Vector = Float64Array;

// These are used again for every term, since new vectors would take most of the time.
const [u, v, w, m, n, byM, byN, product] = Array.from({ length: 8 }, (): Vector => new Float64Array(3));

function setArm(into: Vector, point: Float64Array, from: number, to: number): void {
  for (let k = 0; k < 3; k++) into[k] = point[AXES * to + k] - point[AXES * from + k];
}

const dot = (p: Vector, q: Vector): number => p[0] * q[0] + p[1] * q[1] + p[2] * q[2];

function setCross(into: Vector, p: Vector, q: Vector): void {
  into[0] = p[1] * q[2] - p[2] * q[1];
  into[1] = p[2] * q[0] - p[0] * q[2];
  into[2] = p[0] * q[1] - p[1] * q[0];
}

/** Adds p × q as the gradient with respect to the arm between two atoms. */
function pushArm(gradient: Float64Array, from: number, to: number, p: Vector, q: Vector): void {
  setCross(product, p, q);
  for (let k = 0; k < 3; k++) {
    gradient[AXES * to + k] += product[k];
    gradient[AXES * from + k] -= product[k];
  }
}

export function armLength(point: Float64Array, a: number, b: number): number {
  setArm(u, point, a, b);
  return Math.sqrt(dot(u, u));
}

/** Leaves the arms in u, v and w. */
export function tripleProduct(point: Float64Array, { center, a, b, c }: Volume): number {
  setArm(u, point, center, a);
  setArm(v, point, center, b);
  setArm(w, point, center, c);
  setCross(m, v, w);
  return dot(u, m);
}

/** Leaves the three bonds in u, v and w, and the normals of their two planes in m and n. */
export function dihedralCosine(point: Float64Array, { a, b, c, d }: Pick<Torsion, "a" | "b" | "c" | "d">): number {
  setArm(u, point, a, b);
  setArm(v, point, b, c);
  setArm(w, point, c, d);
  setCross(m, u, v);
  setCross(n, v, w);
  return dot(m, n) / Math.sqrt((dot(m, m) + TINY) * (dot(n, n) + TINY));
}

function volumeStrain(volume: Volume, point: Float64Array, gradient: Float64Array): number {
  const { center, a, b, c, least, most } = volume;
  const found = tripleProduct(point, volume);
  const excess = found - Math.min(most, Math.max(least, found));
  for (let k = 0; k < 3; k++) {
    m[k] = 2 * VOLUME_WEIGHT * excess * u[k];
    n[k] = 2 * VOLUME_WEIGHT * excess * v[k];
  }
  pushArm(gradient, center, a, n, w);
  pushArm(gradient, center, b, w, m);
  pushArm(gradient, center, c, m, v);
  return VOLUME_WEIGHT * excess * excess;
}

function torsionStrain(torsion: Torsion, point: Float64Array, gradient: Float64Array): number {
  const { a, b, c, d, fold, sign, weight } = torsion;
  const cosine = dihedralCosine(point, torsion);
  // Chebyshev's polynomials give cos(fold · φ) and its slope from cos φ.
  const square = cosine * cosine;
  const wave = fold === 1 ? cosine : fold === 2 ? 2 * square - 1 : cosine * (4 * square - 3);
  const force = weight * sign * (fold === 1 ? 1 : fold === 2 ? 4 * cosine : 12 * square - 3);
  const mm = dot(m, m) + TINY;
  const nn = dot(n, n) + TINY;
  const scale = 1 / Math.sqrt(mm * nn);
  for (let k = 0; k < 3; k++) {
    byM[k] = force * (scale * n[k] - (cosine / mm) * m[k]);
    byN[k] = force * (scale * m[k] - (cosine / nn) * n[k]);
  }
  pushArm(gradient, a, b, v, byM);
  pushArm(gradient, b, c, byM, u);
  pushArm(gradient, b, c, w, byN);
  pushArm(gradient, c, d, byN, v);
  return weight * (1 + sign * wave);
}

export function strain(terms: Terms, point: Float64Array, gradient: Float64Array): number {
  gradient.fill(0);
  let total = distanceStrain(terms.distances, true, point, gradient);
  total += distanceStrain(terms.contacts, false, point, gradient);
  for (const volume of terms.volumes) total += volumeStrain(volume, point, gradient);
  for (const torsion of terms.torsions) total += torsionStrain(torsion, point, gradient);
  for (let i = AXES - 1; i < point.length; i += AXES) {
    total += terms.flatten * point[i] * point[i];
    gradient[i] += 2 * terms.flatten * point[i];
  }
  return total;
}
