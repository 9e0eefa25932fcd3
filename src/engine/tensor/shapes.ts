// A backend that computes nothing. It runs the cpu backend's kernels without the addon, and counts what they set aside.

import * as tf from "@tensorflow/tfjs-core";
import type { Edges, OnDevice } from "../graph/block.js";
import type { Addon } from "../native/binding.js";
import { withBackend } from "./active.js";
import type { Backend } from "./backend.js";
import { nativeKernels } from "./cpu/kernels.js";
import { cpuOperands } from "./cpu/operands.js";
import type { Aggregation, Kernels } from "./kernels.js";
import type { Allocation } from "./memory-pool.js";
import { NativeStorage } from "./native-storage.js";
import { sameTraits } from "./operands.js";
import { portableKernels } from "./portable-kernels.js";
import { backendOf } from "./reference/kernels.js";

const NAME = "nodewise-shapes";
/** A derived edge's source and weight. */
const EDGE_BYTES = 8;

export interface Tracer {
  blank(shape: number[]): tf.Tensor;
  /** The most bytes that the tensors of `work` hold at once, and those of the edges that it derives. */
  measure(work: () => void): { tensors: number; edges: number };
}

/** An array of which only the length is known. */
export function sketchArray<T>(length: number): OnDevice<T> {
  return {
    length,
    read() {
      throw new Error("A traced array has no values.");
    },
  };
}

const counts = { live: 0, peak: 0, edges: 0 };
const nothing = (): number => 0;
const addon = new Proxy({}, { get: () => nothing }) as Addon;
let storage: NativeStorage | undefined;

function allocate(bytes: number): Allocation {
  counts.live += bytes;
  counts.peak = Math.max(counts.peak, counts.live);
  const free = (): void => {
    counts.live -= bytes;
  };
  return { region: {}, offset: 0, free } as Allocation;
}

function shapeBackend(storage: NativeStorage): Backend {
  const derived = new Map<object, { traits: unknown[]; edges: Edges }[]>();
  function derivedEdges(key: object, traits: unknown[], destinations: number, count: number): Edges {
    const known = derived.get(key) ?? [];
    const found = known.find((entry) => sameTraits(entry.traits, traits));
    if (found) return found.edges;
    const edges = { offsets: sketchArray<Int32Array>(destinations + 1), sources: sketchArray<Int32Array>(count) };
    derived.set(key, [...known, { traits, edges }]);
    counts.edges += EDGE_BYTES * count;
    return edges;
  }
  const reversed = ({ sources, sourceCount }: Aggregation): Edges =>
    derivedEdges(sources, [], sourceCount, sources.length);

  const kernels: Kernels = {
    ...nativeKernels(addon, storage, "highest"),
    ...portableKernels(addon, { ...cpuOperands(addon, storage), derivedEdges, reversed }),
    linearSum(terms, shape, _, join) {
      for (const term of terms) if (term.reversed && term.edges) reversed(term.edges);
      const depth = terms.reduce((total, { weight }) => total + (weight?.shape[1] ?? 0), 0);
      return { output: storage.create(shape), joined: join ? storage.create([shape[0], depth]) : undefined };
    },
  };
  return { ...backendOf(kernels), kernels, shapesOnly: true };
}

/** Runs `work` on that backend, and frees the tensors that it made, variables aside. */
export function traceShapes<T>(work: (tracer: Tracer) => T): T {
  storage ??= new NativeStorage(NAME, { allocate, read: nothing, write: nothing, add: nothing });
  const shapes = storage;
  const tracer: Tracer = {
    blank: (shape) => shapes.create(shape),
    measure(measured) {
      const before = counts.live;
      Object.assign(counts, { peak: before, edges: 0 });
      tf.tidy(measured);
      return { tensors: counts.peak - before, edges: counts.edges };
    },
  };
  let result: T | undefined;
  withBackend(NAME, shapeBackend(shapes), () =>
    tf.tidy(() => {
      result = work(tracer);
    }),
  );
  return result as T;
}
