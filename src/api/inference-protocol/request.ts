// From a request's bytes to a question.

import zlib from "node:zlib";
import { taskOf } from "../../engine/tasks/table.js";
import type { InferRequest, InputTensor, TensorMetadata } from "../../spec/inference-protocol.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { LIMITS } from "../../spec/limits.js";
import { EdgeRequest, MoleculeRequest, PredictRequest, type Question } from "../../spec/prediction.js";
import { Problem } from "../../spec/problem.js";
import { parseJson } from "../json-body.js";
import { checkJsonSize } from "../json-size.js";
import { check } from "../validation.js";
import { decodeTensor, JSON_LENGTH, malformed } from "./binary.js";

/** The protocol's parameters cannot be lists or objects, so these come as JSON text. */
const JSON_PARAMETERS = ["add", "candidates", "exclude", "where", "threshold"] as const;

/** `take` is asked for the memory of each piece. */
export async function inflate(
  body: Buffer,
  contentEncoding = "identity",
  take: (bytes: number) => Problem | undefined = () => undefined,
): Promise<Buffer> {
  const encoding = contentEncoding.toLowerCase();
  if (encoding === "identity") return body;
  if (encoding !== "gzip" && encoding !== "deflate") {
    const detail = `The Content-Encoding "${encoding}" is not supported. Use gzip, deflate or none.`;
    throw new Problem(415, "unsupported-media-type", detail);
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of zlib.createUnzip({ chunkSize: 1 << 16 }).end(body)) {
      bytes += chunk.length;
      if (bytes > LIMITS.jsonBodyBytes) {
        const detail = `A body may have ${LIMITS.jsonBodyBytes} bytes once inflated. Send less at once.`;
        throw new Problem(413, "body-too-large", detail);
      }
      const refusal = take(chunk.length);
      if (refusal) throw refusal;
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem(400, "invalid-encoding", `The body is not valid ${encoding}: ${(error as Error).message}.`);
  }
  return Buffer.concat(chunks);
}

export const describeInputs = (task: TrainSpec["task"]): TensorMetadata[] =>
  taskOf(task).serving.inputs.map((name) => ({ name, datatype: "BYTES", shape: name === "pairs" ? [-1, 2] : [-1] }));

function countElements({ name, shape }: InputTensor): number {
  const [width, wanted] = name === "pairs" ? [2, "[n, 2]"] : [1, "[n] or [n, 1]"];
  if (shape.length < 1 || shape.length > 2 || (shape[1] ?? 1) !== width)
    throw malformed("/inputs/0/shape", `The shape of "${name}" must be ${wanted}, not [${shape.slice(0, 8)}].`);
  if (shape[0] > LIMITS.predictItems) {
    const detail = `A call may ask about ${LIMITS.predictItems} ${name}, not ${shape[0]}. Send them in several calls.`;
    throw new Problem(413, "too-many-items", detail);
  }
  return shape[0] * width;
}

/** The tensor's elements as text, from its `data` or from the bytes that follow the JSON. */
export function readElements(input: InputTensor, tail: Buffer): string[] {
  const { name, datatype, data } = input;
  const count = countElements(input);
  const size = input.parameters?.binary_data_size;
  if ((data === undefined) === (size === undefined))
    throw malformed("/inputs/0", `The input "${name}" needs either "data" or "parameters.binary_data_size".`);
  if ((size ?? 0) !== tail.length) {
    const detail = `${tail.length} bytes follow the JSON, and "${name}" claims ${size ?? 0}.`;
    throw malformed("/inputs/0/parameters", `${detail} Correct binary_data_size or ${JSON_LENGTH}.`);
  }
  if (!data) return decodeTensor(tail, datatype, count);

  const elements = data.flat();
  const refuse = (detail: string): Problem => malformed("/inputs/0/data", detail);
  if (elements.length !== count)
    throw refuse(`The shape [${input.shape}] takes ${count} elements, and "data" has ${elements.length}.`);
  const wrong = elements.findIndex((one) =>
    datatype === "BYTES" ? typeof one !== "string" : !Number.isSafeInteger(one),
  );
  if (wrong < 0) return elements.map(String);
  const wanted = datatype === "BYTES" ? "a string" : "a whole number below 2^53";
  throw refuse(`Element ${wrong} of "${name}" is not ${wanted}. Send ids as strings, with the datatype BYTES.`);
}

export function toQuestion(task: TrainSpec["task"], request: InferRequest, tail: Buffer): Question {
  const [input] = request.inputs;
  const names = describeInputs(task).map(({ name }) => name);
  if (!names.includes(input.name))
    throw malformed("/inputs/0/name", `The model has no input "${input.name}". It takes "${names.join('" or "')}".`);
  const elements = readElements(input, tail);

  const { parameters = {} } = request;
  const { dataset, nodeType, topK, known, unknown, embeddings, asOf, coverage } = parameters;
  const parsed = JSON_PARAMETERS.flatMap((name) => {
    const text = parameters[name];
    return text === undefined ? [] : [[name, parseJson(String(text), `The parameter "${name}"`)]];
  });
  const question: Question = {
    dataset,
    nodeType,
    topK,
    known,
    unknown,
    embeddings,
    asOf,
    coverage,
    ...(parsed.length > 0 && check(PredictRequest, Object.fromEntries(parsed), "/parameters")),
  };
  if (input.name === "nodes") return { ...question, nodes: elements };
  if (input.name === "smiles") return { ...question, smiles: elements };
  if (input.name === "pairs")
    return { ...question, pairs: Array.from({ length: input.shape[0] }, (_, i) => elements.slice(2 * i, 2 * i + 2)) };
  checkJsonSize(elements.join(), `The ${input.name}' JSON`);
  if (input.name === "edges") {
    const edges = elements.map((text, i) => check(EdgeRequest, parseJson(text, `Edge ${i}`), `/inputs/0/data/${i}`));
    return { ...question, edges };
  }
  const molecules = elements.map((text, i) =>
    check(MoleculeRequest, parseJson(text, `Molecule ${i}`), `/inputs/0/data/${i}`),
  );
  return { ...question, molecules };
}
