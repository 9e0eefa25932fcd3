// Streams a model's file to disk, in whatever order the form's parts come.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { MultipartFile } from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import Type from "typebox";
import { LIMITS } from "../spec/limits.js";
import { Problem } from "../spec/problem.js";
import { Closed, Name, Reference } from "../spec/schema.js";
import { abandonParts, readText, refuse, tooLarge } from "./upload.js";
import { check } from "./validation.js";

export const ModelForm = Closed({
  file: Type.String({ format: "binary", description: "What GET /v1/models/{ref}/weights gave" }),
  name: Type.Optional(Name("By default the name that it was trained under")),
  dataset: Type.Optional({
    ...Reference("dataset"),
    description: "The dataset that it scores unless a request names another",
  }),
});

/** The form, once its file is on disk. */
const Received = Closed({ ...ModelForm.properties, file: Type.String() });

export interface ModelUpload {
  /** The file's SHA-256. */
  file: string;
  name?: string;
  dataset?: string;
}

async function save({ file: content }: MultipartFile, file: string): Promise<string> {
  const hash = createHash("sha256");
  async function* measure(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(content, measure, createWriteStream(file));
  if (content.truncated) throw tooLarge("A model's file", LIMITS.modelBytes);
  return hash.digest("hex");
}

async function readParts(request: FastifyRequest, file: string): Promise<ModelUpload> {
  const parts = new Map<string, string>();
  // The parser would wait for ever on a request that closed before it began to listen.
  if (request.raw.destroyed) throw new Error("the connection was closed");
  for await (const part of request.parts({ limits: { fileSize: LIMITS.modelBytes } })) {
    const key = part.fieldname ?? "";
    if (!Object.hasOwn(ModelForm.properties, key))
      throw refuse("unknown-field", key, `There is no part "${key}". Valid here: file, name, dataset.`);
    // Forms send their blank inputs too.
    if (part.type === "field" && part.value === "") continue;
    if (parts.has(key)) throw refuse("duplicate-part", key, `The part "${key}" was sent twice. Send it once.`);
    if (key !== "file") parts.set(key, await readText(part));
    else if (part.type === "file") parts.set(key, await save(part, file));
    else throw refuse("invalid-field", key, 'The part "file" must be a file. With curl: -F file=@FILE');
  }
  return check(Received, Object.fromEntries(parts));
}

/** The caller removes `file`. */
export async function receiveModel(request: FastifyRequest, file: string): Promise<ModelUpload> {
  if (!request.isMultipart()) {
    const detail = "A model is imported as multipart/form-data. With curl: -F file=@FILE -F name=NAME";
    throw new Problem(415, "unsupported-media-type", detail);
  }
  return readParts(request, file).catch((error) => abandonParts(request, error));
}
