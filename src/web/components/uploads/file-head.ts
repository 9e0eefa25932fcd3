// The part of a file that is sent for its preview.

const HEAD_BYTES = 2 * 2 ** 20;
const WHOLE_BYTES = 16 * 2 ** 20;
const NEWLINE = 0x0a;
/** These cannot be read from their first bytes alone. */
const BINARY = /\.(parquet|xlsx|npy|npz|zip|tar|tgz|bz2|(parquet|tar|npy)\.gz)$/i;

export const isTooLarge = ({ name, size }: File): boolean => BINARY.test(name) && size > WHOLE_BYTES;

async function firstBytes(file: File): Promise<Uint8Array<ArrayBuffer>> {
  const stream = /\.gz$/i.test(file.name) ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const reader = stream.getReader();
  const bytes = new Uint8Array(HEAD_BYTES);
  let length = 0;
  while (length < HEAD_BYTES) {
    const { value } = await reader.read();
    if (!value) break;
    bytes.set(value.subarray(0, HEAD_BYTES - length), length);
    length += value.length;
  }
  await reader.cancel();
  return bytes.subarray(0, length);
}

/** Whole lines of a large text. One that is too large, or cannot be unpacked, is judged by its name alone. */
export async function headOf(file: File): Promise<File> {
  if (isTooLarge(file)) return new File([], file.name);
  if (file.size <= HEAD_BYTES || BINARY.test(file.name)) return file;
  const bytes = await firstBytes(file).catch(() => new Uint8Array());
  // In little-endian UTF-16, a newline has a second byte.
  const end = bytes.lastIndexOf(NEWLINE) + (bytes[0] === 0xff ? 2 : 1);
  return new File([bytes.subarray(0, end)], file.name);
}
