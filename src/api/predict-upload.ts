// Streams a file of molecules to disk for the predictor, which is the process that reads it.
import { createWriteStream } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { FastifyRequest } from "fastify";
import Type from "typebox";
import { LIMITS } from "../spec/limits.js";
import type { Question } from "../spec/prediction.js";
import { Problem } from "../spec/problem.js";
import { Closed } from "../spec/schema.js";

export const PredictForm = Closed({
  molecules: Type.String({ format: "binary", description: "SDF or XYZ, plain or gzipped" }),
  embeddings: Type.Optional(Type.Boolean({ description: "Add each molecule's pooled row" })),
});

const refuse = (code: string, part: string, detail: string): Problem =>
  new Problem(400, code, detail, [{ pointer: `/${part}`, detail }]);

async function readParts(request: FastifyRequest, folder: string): Promise<Question> {
  const question: Question = {};
  // The parser would wait for ever on a request that closed before it began to listen.
  if (request.raw.destroyed) throw new Error("the connection was closed");
  for await (const part of request.parts({ limits: { fileSize: LIMITS.jsonBodyBytes } })) {
    const key = part.fieldname ?? "";
    if (key === "embeddings") {
      const text = part.type === "field" ? String(part.value) : "a file";
      if (!["true", "false", ""].includes(text))
        throw refuse("invalid-field", key, `The part "${key}" must be true or false, not ${text.slice(0, 100)}.`);
      question.embeddings = text === "true";
      continue;
    }
    if (key !== "molecules")
      throw refuse("unknown-field", key, `There is no part "${key}". Valid here: molecules, embeddings.`);
    if (part.type !== "file")
      throw refuse("invalid-field", key, `The part "${key}" must be a file. With curl: -F ${key}=@FILE`);
    if (question.file) throw refuse("duplicate-part", key, `The part "${key}" was sent twice. Send it once.`);
    question.file = { path: path.join(folder, key), name: part.filename || key };
    await pipeline(part.file, createWriteStream(question.file.path));
    if (part.file.truncated) {
      const detail = `A file to predict from may have at most ${LIMITS.jsonBodyBytes} bytes. Upload it as a dataset, and use an inference job.`;
      throw new Problem(413, "upload-too-large", detail);
    }
  }
  if (!question.file)
    throw refuse("missing-field", "molecules", 'The part "molecules" is required. With curl: -F molecules=@FILE');
  return question;
}

/** The caller removes `folder`. */
export function receiveMolecules(request: FastifyRequest, folder: string): Promise<Question> {
  return readParts(request, folder).catch((error: NodeJS.ErrnoException) => {
    // A client that is still sending cannot read the refusal until the rest has been taken from it.
    request.raw.unpipe().resume();
    if (error instanceof Problem || error.syscall) throw error;
    throw new Problem(400, "invalid-multipart", `The multipart body could not be read: ${error.message}.`);
  });
}
