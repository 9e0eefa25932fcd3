import unbzip2 from "unbzip2-stream";
import { overLimit, refusal } from "../refusals.js";

/** The decoder works a megabyte of input at a time, and this bounds what that may become. */
const MAX_PENDING_BYTES = 1 << 27;

export const isBzip2 = (head: Buffer): boolean => /^BZh[1-9]1AY&SY/.test(head.toString("latin1"));

/** The decoder is an old-style stream that emits as it is written to, so it is driven by hand. */
export async function* bunzip(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  const decoder = unbzip2();
  const pending: Buffer[] = [];
  let bytes = 0;
  let failure: Error | undefined;
  decoder.on("data", (block: Buffer) => {
    bytes += block.length;
    if (bytes > MAX_PENDING_BYTES) throw new Error("it expands too far");
    pending.push(block);
  });
  decoder.on("error", (error: Error) => {
    failure ??= error;
  });
  const decoded = (): Buffer[] => {
    if (bytes > MAX_PENDING_BYTES) {
      const detail = `A megabyte of bzip2 data may unpack to at most ${MAX_PENDING_BYTES / 2 ** 20} MiB. Compress the file with gzip.`;
      throw overLimit({ file, detail });
    }
    bytes = 0;
    if (!failure) return pending.splice(0);
    const detail = `The bzip2 data cannot be read (${failure.message}). Compress the file again, with gzip.`;
    throw refusal("damaged-file", { file, detail });
  };
  for await (const chunk of chunks) {
    decoder.write(chunk);
    yield* decoded();
  }
  decoder.end();
  yield* decoded();
}
