import Type, { type Static } from "typebox";
import { Closed, Count, MAX_LAYERS, string } from "../schema.js";

const { Optional } = Type;
const MOST = 2 ** 31 - 1;

const ByLayer = (description: string) =>
  Type.Array(Count(-1, MOST, "-1 keeps every edge"), { minItems: 1, maxItems: MAX_LAYERS, description });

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

export const SamplerRequest = Closed({
  kind: Optional(Type.Enum(["neighbor", "labor", "ladies", "poisson-ladies", "gas", "full"], string)),
  batchSize: Optional(Count(1, MOST, "Seed nodes in a step; for gas, parts; for molecules, molecules")),
  fanouts: Optional(ByLayer("neighbor, labor: in-edges drawn for each node, input layer first")),
  budgets: Optional(ByLayer("ladies, poisson-ladies: nodes drawn for each layer, input layer first")),
  importanceSampling: Optional(Count(-1, 1000, "labor: iterations that trade nodes for edges; -1 runs to convergence")),
  layerDependency: Optional(Type.Boolean({ description: "labor: use the same variates in every layer" })),
  batchDependency: Optional(Count(0, MOST, "labor: batches over which the variates are renewed; 0 never renews them")),
  prob: Optional(EdgeValues("Draw edges in proportion to these weights, and never those of weight zero")),
  mask: Optional(EdgeValues("Draw only the edges whose value is not zero")),
  vertexLimit: Optional(Count(1, MOST, "neighbor, labor: adapt the batch size to this many input nodes")),
  parts: Optional(Count(1, MOST, "gas: the number of parts that the graph is cut into")),
  poolSize: Optional(
    Count(1, 1024, "gas on cuda: pinned buffers that histories move through; by default as many as a step needs"),
  ),
  bufferSize: Optional(Count(1, MOST, "gas on cuda: rows in each such buffer; by default 32 MiB of them")),
  dropLast: Optional(
    Type.Boolean({ description: "Leave out an epoch's last, short batch, unless it is the only one" }),
  ),
});

export type SamplerRequest = Static<typeof SamplerRequest>;
export type SamplerKind = NonNullable<SamplerRequest["kind"]>;
export type EdgeValues = NonNullable<SamplerRequest["prob"]>;

type Resolved<Kind extends SamplerKind, Own extends keyof SamplerRequest = never> = SamplerRequest &
  Required<Pick<SamplerRequest, "batchSize" | "dropLast" | Own>> & { kind: Kind };

export type LaborSpec = Resolved<"labor", "fanouts" | "importanceSampling" | "layerDependency" | "batchDependency">;

export type GasSpec = Resolved<"gas", "parts">;

export type SamplerSpec =
  | GasSpec
  | Resolved<"neighbor", "fanouts">
  | LaborSpec
  | Resolved<"ladies" | "poisson-ladies", "budgets">
  | Resolved<"full">;
