// Streams a model's file to disk, in whatever order the form's parts come.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { MultipartFile } from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import Type from "#typebox";
import { LIMITS } from "../spec/limits.js";
import { Problem } from "../spec/problem.js";
import { Closed, Name, Reference } from "../spec/schema.js";
import {
  abandonParts,
  duplicatePart,
  isBlank,
  notAFile,
  partsWithin,
  readText,
  unknownPart,
  uploadMeter,
} from "./multipart.js";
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

const WHAT = "A model's file";

async function save({ file: content }: MultipartFile, file: string, mostBytes: number): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(uploadMeter(path.dirname(file), WHAT, mostBytes)(content, hash), createWriteStream(file));
  return hash.digest("hex");
}

async function readParts(request: FastifyRequest, file: string): Promise<ModelUpload> {
  const parts = new Map<string, string>();
  const mostBytes = Math.min(LIMITS.modelBytes, request.server.limits.uploadBytes);
  for await (const part of partsWithin(request, path.dirname(file), WHAT, mostBytes)) {
    const key = part.fieldname ?? "";
    if (!Object.hasOwn(ModelForm.properties, key)) throw unknownPart(key, "Valid here: file, name, dataset.");
    if (isBlank(part)) continue;
    if (parts.has(key)) throw duplicatePart(key);
    if (key !== "file") parts.set(key, await readText(part));
    else if (part.type === "file") parts.set(key, await save(part, file, mostBytes));
    else throw notAFile(key);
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
