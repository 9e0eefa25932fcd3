// What every layer reads of a batch's shape: its edges, their invariants and their bases.

import type { MoleculeBatch } from "../../graph/molecule.js";
import { linearSum } from "../../ops/linear-sum.js";
import type { Params } from "../../ops/params.js";
import type { Aggregation } from "../../tensor/kernels.js";
import { type Tensor, tensor } from "../../tensor/tensor.js";
import { clebschGordan } from "./clebsch-gordan.js";
import { pairHarmonics } from "./harmonics.js";

/** The bond's order, one-hot, and its length. */
export const INVARIANTS = 5;

export interface Geometry {
  atoms: number;
  /** Edges 2p and 2p + 1 are pair p's; the batch's pair order[p]. */
  senders: Int32Array;
  order: Int32Array;
  /** By atom: the edges that it receives, those that it sends, and itself once for each that it receives. */
  incoming: Aggregation;
  outgoing: Aggregation;
  loops: Aggregation;
  /** [degrees² · pairs, INVARIANTS]: a copy for each of a layer's radial networks. */
  invariants: Tensor;
  /** By input and output degree. */
  bases: Tensor[][];
}

function invariantsOf({ positions, pairs, pairFeatures }: MoleculeBatch): Float32Array {
  const values = new Float32Array((pairs.length / 2) * INVARIANTS);
  for (let p = 0; 2 * p < pairs.length; p++) {
    let squares = 0;
    for (let axis = 0; axis < 3; axis++)
      squares += (positions[3 * pairs[2 * p] + axis] - positions[3 * pairs[2 * p + 1] + axis]) ** 2;
    for (let i = 0; i < 4; i++) values[p * INVARIANTS + i] = pairFeatures[4 * p + i];
    values[p * INVARIANTS + 4] = Math.sqrt(squares);
  }
  return values;
}

/** By kind and then length, which puts pairs whose radial networks switch off the same units side by side. */
function pairOrder(invariants: Float32Array): Int32Array {
  const keys = new Float64Array(invariants.length / INVARIANTS);
  for (let p = 0; p < keys.length; p++) {
    let kind = 0;
    for (let i = 0; i < 4; i++) if (invariants[p * INVARIANTS + i] !== 0) kind = i + 1;
    keys[p] = (kind * 2 ** 18 + Math.min(2 ** 18 - 1, (4096 * invariants[p * INVARIANTS + 4]) | 0)) * 2 ** 30 + p;
  }
  keys.sort();
  const order = new Int32Array(keys.length);
  for (let p = 0; p < keys.length; p++) order[p] = keys[p] % 2 ** 30;
  return order;
}

function inOrder<T extends Int32Array | Float32Array>(rows: T, width: number, order: Int32Array): T {
  const result = rows.slice() as T;
  for (let p = 0; p < order.length; p++)
    for (let i = 0; i < width; i++) result[p * width + i] = rows[order[p] * width + i];
  return result;
}

function edgeLists(senders: Int32Array, atoms: number): Pick<Geometry, "incoming" | "outgoing" | "loops"> {
  const offsets = new Int32Array(atoms + 1);
  for (let e = 0; e < senders.length; e++) offsets[senders[e] + 1]++;
  for (let v = 0; v < atoms; v++) offsets[v + 1] += offsets[v];
  const [next, sent, received, own] = [offsets.slice(), senders.slice(), senders.slice(), senders.slice()];
  for (let e = 0; e < senders.length; e++) {
    const at = next[senders[e]]++;
    sent[at] = e;
    received[at] = e ^ 1;
    own[at] = senders[e];
  }
  const listOf = (sources: Int32Array, sourceCount = senders.length): Aggregation => ({
    offsets,
    sources,
    sourceCount,
    mean: false,
  });
  return { incoming: listOf(received), outgoing: listOf(sent), loops: listOf(own, atoms) };
}

/** A basis is linear in the harmonics: this is its matrix. Between scalars it is 1, as in NVIDIA's unfused model. */
function basisWeight(params: Params, input: number, output: number, harmonics: number): Tensor {
  const [lowest, size] = [Math.abs(input - output), (2 * output + 1) * (2 * input + 1)];
  const tables = Array.from({ length: 2 * Math.min(input, output) + 1 }, (_, f) =>
    clebschGordan(input, output, lowest + f),
  );
  return params.constant([tables.length * size, harmonics], (row, column) => {
    const order = lowest + Math.floor(row / size);
    const m = column - order * order;
    if (m < 0 || m > 2 * order) return 0;
    return input + output === 0 ? Math.sqrt(4 * Math.PI) : tables[order - lowest][(row % size) * (2 * order + 1) + m];
  });
}

export function geometryMaker(degrees: number, params: Params): (batch: MoleculeBatch) => Geometry {
  const [width, each] = [(2 * degrees - 1) ** 2, Array.from({ length: degrees }, (_, l) => l)];
  const weights = each.map((input) => each.map((output) => basisWeight(params, input, output, width)));
  return (batch) => {
    const [invariants, atoms] = [invariantsOf(batch), batch.positions.length / 3];
    const order = pairOrder(invariants);
    const [senders, count] = [inOrder(batch.pairs, 2, order), order.length];
    const harmonics = batch.harmonics
      ? inOrder(batch.harmonics, width, order)
      : pairHarmonics(batch.positions, senders, degrees);
    const rows = tensor(harmonics, [count, width]);
    const ordered = inOrder(invariants, INVARIANTS, order);
    const copies = new Float32Array(degrees ** 2 * ordered.length);
    for (let at = 0; at < copies.length; at += ordered.length) copies.set(ordered, at);
    return {
      atoms,
      senders,
      order,
      ...edgeLists(senders, atoms),
      invariants: tensor(copies, [degrees ** 2 * count, INVARIANTS]),
      bases: weights.map((own) => own.map((weight) => linearSum([[{ weight }, { rows, count }]]))),
    };
  };
}
