/** Turns little-endian elements into doubles, as many as `target` has room for. */
type Decoder = (bytes: ArrayBuffer, target: Float64Array) => void;

const native =
  (type: new (buffer: ArrayBuffer, offset: number, length: number) => ArrayLike<number>): Decoder =>
  (bytes, target) =>
    target.set(new type(bytes, 0, target.length));

/** Exact to 2^53, and far faster than BigInt. */
const integer64 =
  (highType: typeof Int32Array | typeof Uint32Array): Decoder =>
  (bytes, target) => {
    const low = new Uint32Array(bytes);
    const high = new highType(bytes);
    for (let i = 0; i < target.length; i++) target[i] = low[2 * i] + high[2 * i + 1] * 2 ** 32;
  };

const HALF_SCALES = Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

const float16: Decoder = (bytes, target) => {
  const words = new Uint16Array(bytes, 0, target.length);
  for (let i = 0; i < words.length; i++) {
    const exponent = (words[i] >> 10) & 31;
    const fraction = words[i] & 1023;
    let size = (exponent === 0 ? fraction : 1024 + fraction) * HALF_SCALES[exponent];
    if (exponent === 31) size = fraction === 0 ? Number.POSITIVE_INFINITY : Number.NaN;
    target[i] = words[i] & 0x8000 ? -size : size;
  }
};

/** By NumPy's kind letter and size in bytes. */
export const DECODERS = new Map<string, Decoder>([
  ["b1", native(Uint8Array)],
  ["i1", native(Int8Array)],
  ["u1", native(Uint8Array)],
  ["i2", native(Int16Array)],
  ["u2", native(Uint16Array)],
  ["i4", native(Int32Array)],
  ["u4", native(Uint32Array)],
  ["i8", integer64(Int32Array)],
  ["u8", integer64(Uint32Array)],
  ["f2", float16],
  ["f4", native(Float32Array)],
  ["f8", native(Float64Array)],
]);

export function swapBytes(bytes: Buffer, size: number): void {
  if (size === 2) bytes.swap16();
  if (size === 4) bytes.swap32();
  if (size === 8) bytes.swap64();
}
