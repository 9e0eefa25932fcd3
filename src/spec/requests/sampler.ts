import Type, { type Static } from "#typebox";
import { Closed, Count, MAX_LAYERS } from "../schema.js";

export const MAX_INT32 = 2 ** 31 - 1;

const ByLayer = (description: string) =>
  Type.Array(Count(-1, MAX_INT32, "-1 keeps every edge"), { minItems: 1, maxItems: MAX_LAYERS, description });

/** The object comes first because the first alternative's fault is the one reported. */
const EdgeValues = (description: string) =>
  Type.Union(
    [
      Closed({
        random: Closed({
          zeroFraction: Type.Number({ minimum: 0, maximum: 1, description: "The share of edges that get zero" }),
        }),
      }),
      Type.String({ minLength: 1, maxLength: 200, description: "A numeric edge column" }),
    ],
    { description },
  );

/** The options of every kind. */
export const SHARED_SAMPLER_OPTIONS = {
  batchSize: Count(1, MAX_INT32, "The number of examples in a batch, over all ranks. For `gas` it counts parts"),
  dropLast: Type.Boolean({ description: "Leave out an epoch's last, short batch, unless it is the only one" }),
};

/** The options that mean the same to every kind that takes them. A kind declares any others in its own file. */
export const DRAW_OPTIONS = {
  fanouts: ByLayer("How many edges each node draws in each layer, input layer first; -1 takes all"),
  budgets: ByLayer("How many nodes each layer draws, input layer first"),
  prob: EdgeValues(
    'Draw edges in proportion to this edge column, or to random weights with `{"random": {"zeroFraction": 0.5}}`',
  ),
  mask: EdgeValues("Draw only the edges whose value is not zero. It is given as `prob` is"),
  order: Type.Enum(["recent", "uniform"], {
    type: "string",
    description: "With times, draw each node's latest edges, which is the default, or any of its earlier ones",
  }),
  vertexLimit: Count(1, MAX_INT32, "Adapt the batch size to this many input nodes"),
};

export type EdgeValues = Static<typeof DRAW_OPTIONS.prob>;

export type SamplerRequest = Partial<Static<Type.TObject<typeof SHARED_SAMPLER_OPTIONS & typeof DRAW_OPTIONS>>> & {
  kind?: string;
  [option: string]: number | boolean | number[] | EdgeValues | undefined;
};
/** A placeholder, which `withKinds` fills in from the engine's table of samplers. */
export const SamplerRequest = Type.Unsafe<SamplerRequest>({ type: "object", $comment: "sampler" });

export type SamplerSpec = SamplerRequest & { kind: string; batchSize: number; dropLast: boolean };
