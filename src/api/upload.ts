// Streams a multipart upload to disk, in whatever order its parts come. It reads none of the data.
import { createHash, type Hash } from "node:crypto";
import { createWriteStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { Multipart, MultipartFile } from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import Type from "typebox";
import { checkSpace, spaceMeter } from "../datasets/disk-space.js";
import { syncFolder } from "../jobs/data-folder.js";
import { DatasetOptions, isTypedPart, TYPED_EDGES_PATTERN, TYPED_NODES_PATTERN } from "../spec/dataset-options.js";
import { LIMITS } from "../spec/limits.js";
import { nearestName } from "../spec/nearest.js";
import { Problem } from "../spec/problem.js";
import { Closed, Name, Reference } from "../spec/schema.js";
import { parseJson } from "./json-body.js";
import { tooDeep } from "./json-size.js";
import { check } from "./validation.js";

const File = (description: string): Type.TOptional<Type.TString> =>
  Type.Optional(Type.String({ format: "binary", description }));
const DatasetName = Name("By default the base's, or else the first file's stem");
const BaseReference = Reference("dataset");

export const UploadForm = Closed(
  {
    name: Type.Optional(DatasetName),
    nodes: File("A table with an id column (CSV, Parquet, JSON Lines, xlsx), or a matrix (npy, Matrix Market)"),
    edges: File("A table with two endpoint columns, pairs of ids as npy, or an adjacency matrix as Matrix Market"),
    molecules: File("SDF or XYZ structures, plain or gzipped"),
    properties: File("A table of the molecules' properties, joined by key"),
    archive: File("A whole dataset in a known layout, or files of molecules, as zip, tar or npz"),
    base: Type.Optional({ ...BaseReference, description: "A dataset: the new version is that one plus these rows" }),
    options: Type.Optional(DatasetOptions),
  },
  {
    description: "A typed graph's tables are the parts `nodes.<type>` and `edges.<srcType>.<relation>.<dstType>`",
    patternProperties: {
      [TYPED_NODES_PATTERN]: File("The table of one node type"),
      [TYPED_EDGES_PATTERN]: File("The table of one relation"),
    },
  },
);

const PARTS = Object.keys(UploadForm.properties);
const TEXT_BYTES = LIMITS.textPartBytes;

export interface Upload {
  /** Empty if it is to be the base's. */
  name: string;
  /** A reference to a dataset. */
  base?: string;
  /** For the importer. Each `path` is relative to the upload's folder. */
  source: { files: { part: string; name: string; path: string }[]; options: DatasetOptions };
  /** Each file's SHA-256 by part, if asked for. */
  digests: Record<string, string>;
}

export function refuse(code: string, part: string, detail: string): Problem {
  return new Problem(400, code, detail, [{ pointer: `/${part}`, detail }]);
}

export function tooLarge(what: string, bytes: number): Problem {
  return new Problem(413, "upload-too-large", `${what} may have at most ${bytes} bytes. Send less.`);
}

/** A request's parts, unless its Content-Length already shows that it is over `mostBytes` or will not fit in `folder`. */
export function partsWithin(
  request: FastifyRequest,
  folder: string,
  what: string,
  mostBytes: number,
): AsyncIterable<Multipart> {
  const length = Number(request.headers["content-length"] ?? 0);
  // The limit is on the files, and the form around them takes some room too.
  if (length > mostBytes + 2 * TEXT_BYTES) throw tooLarge(what, mostBytes);
  checkSpace(folder, length, what);
  // The parser would wait for ever on a request that closed before it began to listen.
  if (request.raw.destroyed) throw new Error("the connection was closed");
  return request.parts({ limits: { fileSize: mostBytes + 1, fieldSize: TEXT_BYTES, parts: LIMITS.uploadParts } });
}

/** Passes on a request's files, and refuses them once they together pass `mostBytes` or fill the disk. */
export function uploadMeter(
  folder: string,
  what: string,
  mostBytes: number,
): (chunks: AsyncIterable<Buffer>, hash?: Hash) => AsyncGenerator<Buffer> {
  const willWrite = spaceMeter(folder, what);
  let received = 0;
  return async function* (chunks, hash) {
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received > mostBytes) throw tooLarge(what, mostBytes);
      willWrite(chunk.length);
      hash?.update(chunk);
      yield chunk;
    }
  };
}

/** A text part, whether it came as a field, as a field that was parsed as JSON, or as a file. */
export async function readText(part: Multipart): Promise<string> {
  if (part.type === "field") {
    if (part.valueTruncated) throw tooLarge(`The part "${part.fieldname}"`, TEXT_BYTES);
    try {
      return typeof part.value === "string" ? part.value : JSON.stringify(part.value);
    } catch {
      // The stack has overflowed.
      throw tooDeep(`The part "${part.fieldname}"`);
    }
  }
  let bytes = Buffer.alloc(0);
  for await (const chunk of part.file) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > TEXT_BYTES) throw tooLarge(`The part "${part.fieldname}"`, TEXT_BYTES);
  }
  return bytes.toString();
}

async function readParts(request: FastifyRequest, folder: string, withDigests: boolean): Promise<Upload> {
  const upload: Upload = { name: "", source: { files: [], options: {} }, digests: {} };
  const seen = new Set<string>();
  const { uploadBytes } = request.server.limits;
  const measure = uploadMeter(folder, "An upload", uploadBytes);

  async function save({ fieldname, filename, file }: MultipartFile): Promise<void> {
    const hash = withDigests ? createHash("sha256") : undefined;
    // The sender's names, of files and of types, never become paths.
    const stored = `part-${upload.source.files.length}`;
    const target = createWriteStream(path.join(folder, stored));
    await pipeline(measure(file, hash), target);
    // A form's file input that was left blank.
    if (!filename && target.bytesWritten === 0) return;
    upload.source.files.push({ part: fieldname, name: filename || fieldname, path: stored });
    if (hash) upload.digests[fieldname] = hash.digest("hex");
  }

  for await (const part of partsWithin(request, folder, "An upload", uploadBytes)) {
    const key = part.fieldname ?? "";
    if (!PARTS.includes(key) && !isTypedPart(key)) {
      const hint = key.includes(".")
        ? 'Typed parts are "nodes.<type>" and "edges.<srcType>.<relation>.<dstType>", with no ".", "@" or "/" in a name.'
        : `Did you mean "${nearestName(key, PARTS)}"? Valid here: ${PARTS.join(", ")}.`;
      throw refuse("unknown-field", key, `There is no part "${key}". ${hint}`);
    }
    // Forms send their blank inputs too.
    if (part.type === "field" && part.value === "") continue;
    if (seen.has(key)) throw refuse("duplicate-part", key, `The part "${key}" was sent twice. Send it once.`);
    seen.add(key);
    if (key === "name") upload.name = check(DatasetName, await readText(part), "/name");
    else if (key === "base") upload.base = check(BaseReference, await readText(part), "/base");
    else if (key === "options") {
      upload.source.options = check(DatasetOptions, parseJson(await readText(part), 'The part "options"'), "/options");
    } else if (part.type === "file") await save(part);
    else throw refuse("invalid-field", key, `The part "${key}" must be a file. With curl: -F ${key}=@FILE`);
  }
  return upload;
}

/** For the `catch` of whatever reads a request's parts. */
export function abandonParts(request: FastifyRequest, error: NodeJS.ErrnoException): never {
  // A client that is still sending cannot read the refusal until the rest has been taken from it.
  request.raw.unpipe().resume();
  if (error instanceof Problem || error.syscall) throw error;
  if (error.code === "FST_PARTS_LIMIT") {
    throw new Problem(413, "upload-too-large", `An upload may have at most ${LIMITS.uploadParts} parts. Send fewer.`);
  }
  throw new Problem(400, "invalid-multipart", `The multipart body could not be read: ${error.message}.`);
}

/** Writes the request's files into `folder`, durably. The caller removes the folder if this throws. */
export async function receiveUpload(request: FastifyRequest, folder: string, withDigests: boolean): Promise<Upload> {
  await fs.mkdir(folder, { recursive: true });
  const upload = await readParts(request, folder, withDigests).catch((error) => abandonParts(request, error));
  const [first] = upload.source.files;
  if (!first)
    throw refuse(
      "missing-field",
      "edges",
      'The upload has no file. Send "nodes" and "edges", "molecules", or "archive".',
    );
  if (!upload.base) upload.name ||= check(DatasetName, first.name.split(".")[0], "/name");
  await syncFolder(folder);
  return upload;
}
