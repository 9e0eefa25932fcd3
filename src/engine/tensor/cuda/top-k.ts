// Top-k on the device: see native/cuda/top_k.cc. The host waits once, for the lists.
import { tidy } from "@tensorflow/tfjs-core";
import type { Span } from "../../native/cuda-binding.js";
import type { Operands } from "../operands.js";
import { type Leaders, queryRuns, type Ranking } from "../top-k.js";
import type { Gpu } from "./gpu.js";
import { rowRange } from "./tables.js";

/** One thread ranks this many items for a query, or four times k if that is more. */
const PART_LENGTH = 256;

/** Transfers move whole words of four bytes. */
function asWords(bytes: Uint8Array): Int32Array {
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  return words;
}

const asBytes = ({ region, offset, length }: Span): Span => ({ region, offset, length: 4 * length, elementBytes: 1 });

export function topK(gpu: Gpu, { reachable }: Operands, ranking: Ranking): Leaders {
  const { k, excluded } = ranking;
  const [items] = ranking.catalogue.shape;
  const partLength = Math.max(PART_LENGTH, 4 * k);
  // The levels of the merge have fewer lists than the parts do. A list holds k rows and k scores.
  const listValues = 2 * Math.ceil(items / partLength) * 2 * k;
  return gpu.scoped((temporary) => {
    const rows = temporary(gpu.array(Int32Array, ranking.queries.shape[0] * k));
    const scores = temporary(gpu.array(Float32Array, rows.length));
    const allowed = ranking.allowed && temporary(gpu.upload(asWords(ranking.allowed)));
    const offsets = (first: number, count: number): Int32Array => excluded.offsets.subarray(first, first + count + 1);
    tidy(() => {
      const queries = gpu.matrix(reachable(ranking.queries));
      const catalogue = gpu.matrix(reachable(ranking.catalogue));
      for (const { first, count } of queryRuns(ranking)) {
        gpu.scoped((forRun) =>
          gpu.addon.topK({
            queries: rowRange(queries, first, count),
            catalogue,
            k,
            excluded: { offsets: gpu.span(offsets(first, count)), sources: gpu.span(excluded.partners) },
            allowed: allowed && asBytes(gpu.span(allowed)),
            partLength,
            work: forRun(gpu.array(Int32Array, count * (catalogue.columns + items + listValues))),
            result: { rows: rows.slice(first * k, count * k), scores: scores.slice(first * k, count * k) },
          }),
        );
      }
    });
    const laterRows = rows.readLater();
    const laterScores = scores.readLater();
    return { rows: laterRows(), scores: laterScores() };
  });
}
