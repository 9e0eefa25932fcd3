// Turns a text file into UTF-8, which is all that the scanner reads. UTF-8 itself passes through untouched.
import { isAscii, isUtf8 } from "node:buffer";
import type { InputFile } from "../context.js";
import { fileBytes } from "../file-bytes.js";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

const UTF8_BOM = "efbbbf";

/** By the byte order mark, or by the zeros that UTF-16 puts beside ASCII. */
function declaredEncoding(head: Buffer): Encoding | undefined {
  if (head.toString("hex", 0, 3) === UTF8_BOM) return "utf-8";
  const start = head.toString("hex", 0, 6);
  if (/^(fffe|((?!00)..00){3})/.test(start)) return "utf-16le";
  return /^(feff|(00(?!00)..){3})/.test(start) ? "utf-16be" : undefined;
}

/**
 * A file's text as UTF-8, without its byte order mark. ASCII is the same in UTF-8 and Windows-1252, so the choice
 * between them waits for the first bytes that are not ASCII, however late they come. `found` then hears of it.
 */
export async function* utf8Bytes(file: InputFile, found?: (encoding: Encoding) => void): AsyncGenerator<Buffer> {
  let encoding: Encoding | undefined;
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let held: Buffer | undefined;
  let isFirst = true;
  const convert = (bytes: Buffer): Buffer => {
    if (encoding === undefined || encoding === "utf-8") return bytes;
    if (!decoder) found?.(encoding);
    decoder ??= new TextDecoder(encoding);
    return Buffer.from(decoder.decode(bytes, { stream: true }));
  };

  for await (const next of fileBytes(file)) {
    let chunk = held ? Buffer.concat([held, next]) : next;
    held = undefined;
    if (isFirst) encoding = declaredEncoding(chunk);
    if (isFirst && encoding === "utf-8") chunk = chunk.subarray(UTF8_BOM.length / 2);
    isFirst = false;
    if (!encoding && !isAscii(chunk)) {
      const start = chunk.findIndex((byte) => byte >= 0x80);
      let end = start;
      while (chunk[end] >= 0x80) end++;
      // A character may be cut at the chunk's end.
      if (end === chunk.length && end - start < next.length)
        [chunk, held] = [chunk.subarray(0, start), chunk.subarray(start)];
      else encoding = isUtf8(chunk.subarray(start, end)) ? "utf-8" : "windows-1252";
    }
    yield convert(chunk);
  }
  if (held) {
    encoding = isUtf8(held) ? "utf-8" : "windows-1252";
    yield convert(held);
  }
}
