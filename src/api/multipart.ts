// What every route that takes a form shares: its limits, its refusals, and reading its parts.
import type { Hash } from "node:crypto";
import type { Multipart } from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import { checkSpace, spaceMeter } from "../datasets/disk-space.js";
import { LIMITS } from "../spec/limits.js";
import { Problem } from "../spec/problem.js";
import { tooDeep } from "./json-size.js";

const TEXT_BYTES = LIMITS.textPartBytes;

export function refuse(code: string, part: string, detail: string): Problem {
  return new Problem(400, code, detail, [{ pointer: `/${part}`, detail }]);
}

export const unknownPart = (part: string, hint: string): Problem =>
  refuse("unknown-field", part, `There is no part "${part}". ${hint}`);

export const duplicatePart = (part: string): Problem =>
  refuse("duplicate-part", part, `The part "${part}" was sent twice. Send it once.`);

export const notAFile = (part: string): Problem =>
  refuse("invalid-field", part, `The part "${part}" must be a file. With curl: -F ${part}=@FILE`);

/** Forms send their blank inputs too. */
export const isBlank = (part: Multipart): boolean => part.type === "field" && part.value === "";

function tooLarge(what: string, bytes: number): Problem {
  return new Problem(413, "upload-too-large", `${what} may have at most ${bytes} bytes. Send less.`);
}

/** A request's parts, unless its stated length already shows that it is over `mostBytes` or will not fit in `folder`. */
export function partsWithin(
  request: FastifyRequest,
  folder: string,
  what: string,
  mostBytes: number,
): AsyncIterable<Multipart> {
  const { headers } = request;
  const length = Number(headers["content-length"] ?? headers["x-expected-entity-length"]) || 0;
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
