// A file's text: in the encoding that its byte order mark names, else in the one that the options name, else in UTF-8.
import { TextDecoder } from "node:util";
import { type Problem, unworkable } from "../../spec/problem.js";
import type { InputFile } from "../context.js";
import { fileBytes } from "../file-bytes.js";
import { quoted, refusal } from "../refusals.js";

const UTF8_MARK = "efbbbf";
const MARKS = [
  [UTF8_MARK, "utf-8"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
];

export function wrongEncoding(file: string, encoding: string, line?: number): Problem {
  const detail =
    `The text is not ${encoding.toUpperCase()}. Save the file as UTF-8 (in Excel, "CSV UTF-8"), or name its ` +
    'encoding in options.encoding, such as "windows-1252", "shift_jis" or "utf-16le".';
  return refusal("invalid-encoding", { file, line, detail });
}

/** `head` is the file's first bytes. */
function decoderFor(file: InputFile, head: Buffer): TextDecoder {
  const marked = MARKS.find(([mark]) => head.toString("hex", 0, 3).startsWith(mark));
  const label = marked?.[1] ?? file.encoding ?? "utf-8";
  try {
    return new TextDecoder(label, { fatal: true });
  } catch {
    const detail = `${quoted(label)} is not a known encoding. Name one such as "windows-1252" or "utf-16le".`;
    throw unworkable("invalid-options", "/options/encoding", detail);
  }
}

/** Without `bytes`, the text has ended. */
function decode(file: InputFile, decoder: TextDecoder, bytes?: Buffer): string {
  try {
    return decoder.decode(bytes, { stream: bytes !== undefined });
  } catch {
    throw wrongEncoding(file.name, decoder.encoding);
  }
}

/** The text of a whole file, or of its first bytes, less a character that they cut. */
export const textOf = (file: InputFile, bytes: Buffer): string => decode(file, decoderFor(file, bytes), bytes);

/** A file's text, piece by piece. */
export async function* textChunks(file: InputFile): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of fileBytes(file)) {
    decoder ??= decoderFor(file, chunk);
    yield decode(file, decoder, chunk);
  }
  if (decoder) yield decode(file, decoder);
}

/**
 * A file's text as UTF-8, for readers of bytes. UTF-8 itself passes through unchecked, so that its reader can name
 * the line that is wrong. `found` hears of any other encoding.
 */
export async function* utf8Bytes(file: InputFile, found?: (encoding: string) => void): AsyncGenerator<Buffer> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of fileBytes(file)) {
    const markBytes = !decoder && chunk.toString("hex", 0, 3) === UTF8_MARK ? 3 : 0;
    decoder ??= decoderFor(file, chunk);
    if (decoder.encoding === "utf-8") yield chunk.subarray(markBytes);
    else {
      found?.(decoder.encoding);
      yield Buffer.from(decode(file, decoder, chunk));
    }
  }
  if (decoder) decode(file, decoder);
}
