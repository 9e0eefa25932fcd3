import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../../spec/limits.js";
import type { InputFile } from "../../context.js";
import { counted, overLimit } from "../../refusals.js";
import { utf8Bytes, wrongEncoding } from "../encoding.js";

const LF = 0x0a;
const MAX_LINE_BYTES = 64 * LIMITS.cellLength;

/** Visits the lines of a text that are not blank, trimmed, with their numbers. */
export async function eachLine(file: InputFile, visit: (text: string, line: number) => void): Promise<void> {
  let line = 0;
  function take(bytes: Buffer): void {
    const valid = isUtf8(bytes);
    for (const text of bytes.toString().split("\n")) {
      line++;
      if (!valid && text.includes("\ufffd")) throw wrongEncoding(file.name, "utf-8", line);
      const trimmed = text.trim();
      if (trimmed) visit(trimmed, line);
    }
  }
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of utf8Bytes(file)) {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf(LF);
    if (end >= 0) take(bytes.subarray(0, end));
    rest = bytes.subarray(end + 1);
    if (rest.length > MAX_LINE_BYTES) {
      const detail = `A line is longer than ${counted(MAX_LINE_BYTES, "byte")}. Give each row a line of its own.`;
      throw overLimit({ file: file.name, line: line + 1, detail });
    }
  }
  take(rest);
}
