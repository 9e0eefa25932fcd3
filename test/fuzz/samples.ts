// A file as a tree, so that a mutation can reach inside an archive or an array and leave the wrapping valid.
import zlib from "node:zlib";
import { npy, zip } from "../datasets/packing.js";

export type Members = Record<string, Sample>;
export interface ArraySample {
  dtype: string;
  shape: number[];
  values: number[];
  fortran?: boolean;
}
/** Its length is worked out when it is packed: Parquet's footer, or safetensors' header. */
interface Framed {
  frame: "parquet" | "safetensors";
  metadata: string | Buffer;
  body: Buffer;
}
export type Sample = string | Buffer | ArraySample | Framed | { zip: Members } | { gzip: Sample };

/** Any number fits any dtype, by wrapping as NumPy's casts do. */
function fitted(dtype: string, value: number): number {
  const size = Number(dtype.slice(2));
  if (dtype[1] === "f" && size > 2) return value;
  const whole = BigInt(Number.isFinite(value) ? Math.trunc(value) : -1);
  return Number(
    size === 8 || dtype[1] === "i" ? BigInt.asIntN(Math.min(8 * size, 54), whole) : BigInt.asUintN(8 * size, whole),
  );
}

export function packed(sample: Sample): Buffer {
  if (typeof sample === "string" || Buffer.isBuffer(sample)) return Buffer.from(sample);
  if ("gzip" in sample) return zlib.gzipSync(packed(sample.gzip));
  if ("zip" in sample) {
    return zip(Object.fromEntries(Object.entries(sample.zip).map(([name, member]) => [name, packed(member)])), false);
  }
  if ("frame" in sample) {
    const [metadata, length] = [Buffer.from(sample.metadata), Buffer.alloc(8)];
    length.writeUInt32LE(metadata.length);
    if (sample.frame === "safetensors") return Buffer.concat([length, metadata, sample.body]);
    return Buffer.concat([sample.body, metadata, length.subarray(0, 4), Buffer.from("PAR1")]);
  }
  const { dtype, shape, values, fortran } = sample;
  return npy(
    dtype,
    shape,
    values.map((value) => fitted(dtype, value)),
    fortran,
  );
}
