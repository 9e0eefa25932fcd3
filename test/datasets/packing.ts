// Writes npy, zip and tar files from their specifications, independently of the readers.
import zlib from "node:zlib";
import tar from "tar-stream";

export type Entries = Record<string, string | Buffer>;

function element(dtype: string, value: number): Buffer {
  const [kind, size] = [dtype[1], Number(dtype.slice(2))];
  const bytes = Buffer.alloc(size);
  if (kind === "f" && size === 8) bytes.writeDoubleLE(value);
  else if (kind === "f" && size === 4) bytes.writeFloatLE(value);
  else if (size === 8) bytes.writeBigInt64LE(BigInt(value));
  else if (kind === "i") bytes.writeIntLE(value, 0, size);
  else bytes.writeUIntLE(value, 0, size);
  return dtype[0] === ">" ? bytes.reverse() : bytes;
}

/** `values` are in the file's order; those of float16 are given as their bits. */
export function npy(dtype: string, shape: number[], values: number[], fortran = false): Buffer {
  const header = `{'descr': '${dtype}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape},), }\n`;
  const lead = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1");
  return Buffer.concat([lead, ...values.map((value) => element(dtype, value))]);
}

const u16 = (...values: number[]): Buffer => Buffer.concat(values.map((value) => element("<u2", value)));
const u32 = (...values: number[]): Buffer => Buffer.concat(values.map((value) => element("<u4", value)));

export function zip(entries: Entries, deflate = true): Buffer {
  let body = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [text, content] of Object.entries(entries)) {
    const [name, plain] = [Buffer.from(text), Buffer.from(content)];
    const data = deflate ? zlib.deflateRawSync(plain) : plain;
    const sizes = u32(zlib.crc32(plain), data.length, plain.length);
    const fields = Buffer.concat([u16(20, 0, deflate ? 8 : 0, 0, 33), sizes, u16(name.length, 0)]);
    directory = Buffer.concat([directory, u32(0x02014b50), u16(20), fields, u16(0, 0, 0), u32(0, body.length), name]);
    body = Buffer.concat([body, u32(0x04034b50), fields, name, data]);
  }
  const count = Object.keys(entries).length;
  const end = [u32(0x06054b50), u16(0, 0, count, count), u32(directory.length, body.length), u16(0)];
  return Buffer.concat([body, directory, ...end]);
}

export async function tarball(entries: Entries, symlinks: Record<string, string> = {}): Promise<Buffer> {
  const pack = tar.pack();
  for (const [name, content] of Object.entries(entries)) pack.entry({ name }, content);
  for (const [name, linkname] of Object.entries(symlinks)) pack.entry({ name, type: "symlink", linkname });
  pack.finalize();
  const chunks: Buffer[] = [];
  for await (const chunk of pack) chunks.push(chunk as Buffer);
  return Buffer.concat(chunks);
}
