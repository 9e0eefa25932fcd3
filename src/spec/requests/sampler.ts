import Type, { type Static } from "typebox";
import { Closed, Count, MAX_LAYERS, string } from "../schema.js";

const { Optional } = Type;

export const SamplerRequest = Closed({
  kind: Optional(Type.Enum(["neighbor"], string)),
  batchSize: Optional(Count(1, 2 ** 31 - 1, "Seed nodes in a step")),
  fanouts: Optional(
    Type.Array(Count(-1, 2 ** 31 - 1, "-1 keeps every edge"), {
      minItems: 1,
      maxItems: MAX_LAYERS,
      description: "In-edges drawn for each node, input layer first",
    }),
  ),
  dropLast: Optional(
    Type.Boolean({ description: "Leave out an epoch's last, short batch, unless it is the only one" }),
  ),
});

export type SamplerRequest = Static<typeof SamplerRequest>;

export type SamplerSpec = Required<SamplerRequest>;
