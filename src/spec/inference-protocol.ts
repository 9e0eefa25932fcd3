// The messages of the Open Inference Protocol v2, with Triton's binary tensor extension. The snake_case is theirs.

import Type, { type Static } from "#typebox";
import { AnswerOptions } from "./prediction.js";
import { ProblemBody } from "./problem-reply.js";
import { Probability } from "./requests/threshold.js";
import { Closed, Count, Reference, string } from "./schema.js";

const { Optional } = Type;

const BinarySize = Count(0, 2 ** 31 - 1, "The bytes that the tensor takes after the JSON, in place of `data`");
const ignored = { description: "Sent by some clients, and ignored" };

export const InputTensor = Closed({
  name: Type.String({
    description: "`nodes`, `pairs`, `edges`, `smiles` or `molecules`, as the model's metadata lists them",
  }),
  datatype: Type.Enum(["BYTES", "INT32", "INT64", "UINT32", "UINT64"], {
    ...string,
    description: "An integer stands for the id that is its decimal digits",
  }),
  shape: Type.Array(Count(0, Number.MAX_SAFE_INTEGER, "A dimension"), { description: "[n] or [n, 1]; pairs: [n, 2]" }),
  parameters: Optional(
    Closed({ binary_data_size: Optional(BinarySize), content_type: Optional(Type.String(ignored)) }),
  ),
  data: Optional(Type.Array(Type.Unknown(), { description: "Row by row, flat or nested" })),
});
export type InputTensor = Static<typeof InputTensor>;

const InferParameters = Closed({
  dataset: Optional(Reference("dataset")),
  ...AnswerOptions.properties,
  candidates: Optional(Type.String({ description: "The only ids that lists hold, as the JSON text of a list" })),
  exclude: Optional(Type.String({ description: "The ids that lists leave out, as the JSON text of a list" })),
  where: Optional(Type.String({ description: "The `where` of a predict call, as JSON text" })),
  threshold: Optional(
    Type.Union([Probability, Type.String()], { description: "A probability, or a precision or a recall as JSON text" }),
  ),
  add: Optional(Type.String({ description: "New nodes and edges: the `add` of a predict call, as JSON text" })),
  binary_data_output: Optional(Type.Boolean({ description: "Send the outputs as bytes, unless one says otherwise" })),
  priority: Optional(Type.Integer(ignored)),
  timeout: Optional(Type.Integer(ignored)),
  content_type: Optional(Type.String(ignored)),
});

const RequestedOutput = Closed({
  name: Type.String(),
  parameters: Optional(Closed({ binary_data: Optional(Type.Boolean({ description: "Send it as bytes" })) })),
});

export const InferRequest = Closed(
  {
    id: Optional(Type.String({ description: "Repeated in the reply" })),
    model_name: Optional(Type.String(ignored)),
    parameters: Optional(InferParameters),
    inputs: Type.Array(InputTensor, { minItems: 1, maxItems: 1 }),
    outputs: Optional(Type.Array(RequestedOutput, { description: "By default the model's main ones" })),
  },
  {
    title: "InferRequest",
    examples: [{ inputs: [{ name: "nodes", datatype: "BYTES", shape: [2], data: ["paper-0", "paper-1"] }] }],
  },
);
export type InferRequest = Static<typeof InferRequest>;

export const TensorMetadata = Type.Object(
  {
    name: Type.String(),
    datatype: Type.Enum(["BYTES", "FP32", "FP64"], string),
    shape: Type.Array(Type.Integer(), { description: "In metadata, −1 is a size that varies" }),
  },
  { title: "TensorMetadata" },
);
export type TensorMetadata = Static<typeof TensorMetadata>;

const OutputTensor = Type.Object({
  ...TensorMetadata.properties,
  parameters: Optional(Type.Object({ binary_data_size: BinarySize })),
  data: Optional(Type.Array(Type.Union([Type.String(), Type.Number(), Type.Null()]), { description: "Row by row" })),
});

export const InferReply = Type.Object(
  {
    model_name: Type.String(),
    model_version: Type.String({ description: "The number of the version that answered" }),
    id: Optional(Type.String()),
    outputs: Type.Array(OutputTensor),
  },
  { title: "InferReply" },
);
export type InferReply = Static<typeof InferReply>;

export const ServerMetadata = Type.Object(
  { name: Type.String(), version: Type.String(), extensions: Type.Array(Type.String()) },
  { description: "The server, and the protocol's extensions that it has" },
);

export const ModelMetadata = Type.Object(
  {
    name: Type.String(),
    versions: Type.Array(Type.String(), { description: "Newest first, at most 1,000" }),
    platform: Type.String(),
    inputs: Type.Array(TensorMetadata, { description: "A request has one of them" }),
    outputs: Type.Array(TensorMetadata),
  },
  { title: "ModelMetadata", description: "The tensors that a model takes and gives" },
);

export const InferenceProblem = Type.Object(
  {
    error: Type.String({ description: "The same as `detail`, where the protocol's clients look" }),
    ...ProblemBody.properties,
  },
  { title: "InferenceProblem" },
);
