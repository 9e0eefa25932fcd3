import { constants } from "node:buffer";
import type { InputFile } from "../context.js";
import { fileBytes } from "../file-bytes.js";
import { overLimit, refusal } from "../refusals.js";
import { textOf } from "../tables/encoding.js";

/** A JSON object, plain or compressed, read whole. */
export async function readJsonObject(file: InputFile): Promise<Record<string, unknown>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of fileBytes(file)) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes <= constants.MAX_STRING_LENGTH) continue;
    throw overLimit({ file: file.name, detail: "A JSON file may have at most 512 MB. Send the data as tables." });
  }
  const text = textOf(file, Buffer.concat(chunks.splice(0)));
  let fault = "it is another value";
  try {
    const value = JSON.parse(text);
    if (value !== null && typeof value === "object" && !Array.isArray(value)) return value;
  } catch (error) {
    fault = (error as Error).message;
  }
  throw refusal("invalid-metadata", { file: file.name, detail: `It is not a JSON object (${fault}). Save it again.` });
}
