// Triton's binary tensors: a body is JSON and then each tensor's bytes, little-endian and without padding.
// A BYTES element is its length in four bytes and then its content, so ["a", "bc"] is 01 00 00 00 61 02 00 00 00 62 63.
import { isUtf8 } from "node:buffer";
import type { InputTensor } from "../../spec/inference-protocol.js";
import { Problem } from "../../spec/problem.js";
import { parseJson } from "../json-body.js";

export const JSON_LENGTH = "Inference-Header-Content-Length";

export const malformed = (pointer: string, detail: string): Problem =>
  new Problem(400, "invalid-tensor", detail, [{ pointer, detail }]);

/** Without a `jsonLength`, the whole body is JSON. */
export function splitBody(body: Buffer, jsonLength = body.length): { json: unknown; tail: Buffer } {
  if (jsonLength > body.length) {
    const detail = `${JSON_LENGTH} is ${jsonLength}, but the body has ${body.length} bytes. Give the length of its JSON.`;
    throw new Problem(400, "invalid-field", detail);
  }
  const head = body.subarray(0, jsonLength);
  const what = jsonLength < body.length ? `The body, up to its ${JSON_LENGTH} of ${jsonLength},` : "The body";
  if (!isUtf8(head)) {
    const wayOut = `If binary tensors follow the JSON, give its length in ${JSON_LENGTH}.`;
    throw new Problem(400, "invalid-json", `${what} is not UTF-8. ${wayOut}`);
  }
  return { json: parseJson(head.toString(), what), tail: body.subarray(jsonLength) };
}

const INTEGERS = {
  INT32: { width: 4, read: (bytes: Buffer, at: number) => bytes.readInt32LE(at) },
  UINT32: { width: 4, read: (bytes: Buffer, at: number) => bytes.readUInt32LE(at) },
  INT64: { width: 8, read: (bytes: Buffer, at: number) => bytes.readBigInt64LE(at) },
  UINT64: { width: 8, read: (bytes: Buffer, at: number) => bytes.readBigUInt64LE(at) },
};

function decodeStrings(bytes: Buffer, count: number): string[] {
  const refuse = (detail: string): Problem => malformed("/inputs/0", detail);
  const strings: string[] = [];
  let at = 0;
  for (let i = 0; i < count; i++) {
    const end = at + 4 > bytes.length ? Infinity : at + 4 + bytes.readUInt32LE(at);
    if (end > bytes.length) {
      const layout = "Each is its length in four bytes, little-endian, and then its content.";
      throw refuse(`The binary data ends within element ${i} of ${count}. ${layout}`);
    }
    const element = bytes.subarray(at + 4, end);
    if (!isUtf8(element)) throw refuse(`Element ${i} is not UTF-8. Encode ids as UTF-8.`);
    strings.push(element.toString());
    at = end;
  }
  if (at < bytes.length)
    throw refuse(`${bytes.length - at} bytes are left after the shape's ${count} elements. Correct the shape.`);
  return strings;
}

/** Exactly `count` elements, as text. */
export function decodeTensor(bytes: Buffer, datatype: InputTensor["datatype"], count: number): string[] {
  if (datatype === "BYTES") return decodeStrings(bytes, count);
  const { width, read } = INTEGERS[datatype];
  if (bytes.length !== width * count) {
    const detail = `${count} elements of ${datatype} take ${width * count} bytes, not ${bytes.length}.`;
    throw malformed("/inputs/0", `${detail} Correct the shape or the datatype.`);
  }
  return Array.from({ length: count }, (_, i) => String(read(bytes, width * i)));
}

export function encodeStrings(strings: string[]): Buffer {
  const bytes = Buffer.alloc(strings.reduce((sum, text) => sum + 4 + Buffer.byteLength(text), 0));
  let at = 0;
  for (const text of strings) {
    const length = bytes.write(text, at + 4);
    at = bytes.writeUInt32LE(length, at) + length;
  }
  return bytes;
}

export const encodeFloats = (values: number[], datatype = "FP32"): Buffer =>
  Buffer.from((datatype === "FP64" ? Float64Array : Float32Array).from(values).buffer);
