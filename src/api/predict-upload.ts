// Streams a file of molecules to disk for the predictor, which is the process that reads it.

import { createWriteStream } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { FastifyRequest } from "fastify";
import Type from "#typebox";
import { ExplainOptions } from "../spec/explanation.js";
import { LIMITS } from "../spec/limits.js";
import type { Question } from "../spec/prediction.js";
import { AnswerOptions } from "../spec/prediction.js";
import { Closed } from "../spec/schema.js";
import { parseJson } from "./json-body.js";
import { abandonParts, duplicatePart, notAFile, partsWithin, refuse, unknownPart, uploadMeter } from "./multipart.js";
import { check } from "./validation.js";

export const PredictForm = Closed({
  molecules: Type.String({
    format: "binary",
    description: "A table of SMILES, a .smi file, SDF or XYZ, plain or gzipped",
  }),
  embeddings: Type.Optional(Type.Boolean({ description: "Add each molecule's pooled row" })),
  coverage: AnswerOptions.properties.coverage,
  threshold: Type.Optional(Type.String({ description: "A probability, or a precision or a recall as JSON text" })),
});

export const ExplainForm = Closed({ ...PredictForm.properties, ...ExplainOptions.properties });

const WHAT = "A file to predict from, unlike a dataset for an inference job,";

async function readParts(request: FastifyRequest, folder: string, explains: boolean): Promise<Question> {
  const question: Question = explains ? { explain: {} } : {};
  const valid = Object.keys((explains ? ExplainForm : PredictForm).properties);
  const mostBytes = Math.min(LIMITS.jsonBodyBytes, request.server.limits.uploadBytes);
  for await (const part of partsWithin(request, folder, WHAT, mostBytes)) {
    const key = part.fieldname ?? "";
    if (key === "embeddings" || (explains && key === "drawing")) {
      const text = part.type === "field" ? String(part.value) : "a file";
      if (!["true", "false", ""].includes(text))
        throw refuse("invalid-field", key, `The part "${key}" must be true or false, not ${text.slice(0, 100)}.`);
      if (key === "embeddings") question.embeddings = text === "true";
      else question.explain = { ...question.explain, drawing: text === "true" };
      continue;
    }
    if (explains && (key === "top" || key === "target")) {
      if (part.type !== "field") throw refuse("invalid-field", key, `The part "${key}" must be text, not a file.`);
      const text = String(part.value);
      const value = key === "top" && /^\d+$/.test(text) ? Number(text) : text;
      if (text !== "") question.explain = check(ExplainOptions, { ...question.explain, [key]: value });
      continue;
    }
    if (key === "coverage" || key === "threshold") {
      const text = part.type === "field" ? String(part.value) : "a file";
      if (text !== "") Object.assign(question, check(AnswerOptions, { [key]: parseJson(text, `The part "${key}"`) }));
      continue;
    }
    if (key !== "molecules") throw unknownPart(key, `Valid here: ${valid.join(", ")}.`);
    if (part.type !== "file") throw notAFile(key);
    if (question.file) throw duplicatePart(key);
    question.file = { path: path.join(folder, key), name: part.filename || key };
    await pipeline(uploadMeter(folder, WHAT, mostBytes)(part.file), createWriteStream(question.file.path));
  }
  if (!question.file)
    throw refuse("missing-field", "molecules", 'The part "molecules" is required. With curl: -F molecules=@FILE');
  return question;
}

/** The caller removes `folder`. */
export function receiveMolecules(request: FastifyRequest, folder: string, explains = false): Promise<Question> {
  return readParts(request, folder, explains).catch((error) => abandonParts(request, error));
}
