// TensorBoard's event files: `Event` protocol buffers, each framed as a TFRecord.
import type { Scalars } from "./scalars.js";

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  return crc;
});

/** CRC-32C, which is not zlib's, rotated and offset as TFRecords have it. */
function maskedCrc(bytes: Buffer): Buffer {
  let crc = ~0;
  for (const byte of bytes) crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  crc = ~crc;
  return fixed(4, (out) => out.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0));
}

function fixed(size: number, write: (out: Buffer) => void): Buffer {
  const out = Buffer.allocUnsafe(size);
  write(out);
  return out;
}

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
}

const field = (number: number, wireType: number, ...bytes: number[]): Buffer =>
  Buffer.from([(number << 3) | wireType, ...bytes]);

function nested(number: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([field(number, 2, ...varint(body.length)), body]);
}

/** Event { wall_time = 1, …fields }, between its length and their checksums. */
function record(time: number, ...fields: Buffer[]): Buffer {
  const event = Buffer.concat([field(1, 1), fixed(8, (out) => out.writeDoubleLE(time / 1000)), ...fields]);
  const length = fixed(8, (out) => out.writeBigUInt64LE(BigInt(event.length)));
  return Buffer.concat([length, maskedCrc(length), event, maskedCrc(event)]);
}

/** Summary.value = 1 { tag = 1, simple_value = 2 } */
const summaryValue = ([name, value]: Scalars["values"][number]): Buffer =>
  nested(
    1,
    nested(1, Buffer.from(name)),
    field(2, 5),
    fixed(4, (out) => out.writeFloatLE(value)),
  );

/** file_version = 3 */
export const fileHeader = (time: number): Buffer => record(time, nested(3, Buffer.from("brain.Event:2")));

/** step = 2, summary = 5 */
export function scalarRecords(moments: Scalars[]): Buffer {
  return Buffer.concat(
    moments.map(({ time, step, values }) =>
      record(time, field(2, 0, ...varint(step)), nested(5, ...values.map(summaryValue))),
    ),
  );
}

/** TensorBoard reads the files that have "tfevents" in their names. */
export const eventFileName = (jobId: string): string => `events.out.tfevents.${jobId}`;
