import { loadAddon } from "../../native/addon.js";
import type { Adjacency } from "./adjacency.js";
import { TOLERANCE } from "./multilevel.js";
import { Refiner } from "./refine.js";

const USUAL_NAMES = ["libmetis.so.5", "libmetis.so", "libmetis.dylib"];

/** The METIS library to use, if any. One that NODEWISE_METIS names must load. */
export function findMetis(): string | undefined {
  const named = process.env.NODEWISE_METIS;
  if (named === "none") return undefined;
  const addon = loadAddon();
  if (!named) return addon && USUAL_NAMES.find((library) => !addon.metisProblem({ library }));
  const problem = addon ? addon.metisProblem({ library: named }) : "the native kernels are not built";
  if (!problem) return named;
  throw new Error(
    `NODEWISE_METIS is "${named}", which cannot be used: ${problem}. Name a METIS 5 library, or set it to "none".`,
  );
}

/** For two parts or more. */
export function metisParts(library: string, graph: Adjacency, parts: number): Int32Array {
  const partOf = new Int32Array(graph.nodeWeights.length);
  loadAddon()?.metisPartition({ library, offsets: graph.offsets, neighbours: graph.neighbours, parts, partOf });
  // Where parts are small, METIS leaves some empty and others far too large.
  const least = new Int32Array(parts).fill(1);
  const most = new Int32Array(parts).fill(Math.ceil(((1 + TOLERANCE) * partOf.length) / parts));
  new Refiner(graph, partOf, { least, most }).balance();
  return partOf;
}
