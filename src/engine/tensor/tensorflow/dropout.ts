import { onHost } from "../../graph/block.js";
import { GOLDEN_RATIO, hash, mix } from "../../random.js";
import type { Dropout, Shape } from "../kernels.js";

/** 1 where the reference form keeps a value. Drawn on the host: TensorFlow's GPU kernels leave out most of int32. */
export function keptMask({ rate, key, ids }: Dropout, [count, width]: Shape): Uint8Array {
  const kept = new Uint8Array(count * width);
  const rowIds = ids && onHost(ids);
  const least = Math.floor(rate * 2 ** 16) - 2 ** 15;
  for (let r = 0; r < count; r++) {
    const rowKey = hash(key, rowIds ? rowIds[r] : r);
    // One hash serves two columns, 16 apart, with its signed halves.
    for (let pair = 0, c = 0; c < width; pair++, c += (c & 15) === 15 ? 17 : 1) {
      const word = mix((rowKey + Math.imul(pair, GOLDEN_RATIO)) | 0);
      kept[r * width + c] = Number(word >> 16 >= least);
      if (c + 16 < width) kept[r * width + c + 16] = Number((word << 16) >> 16 >= least);
    }
  }
  return kept;
}
