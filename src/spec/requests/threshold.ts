import Type, { type Static } from "#typebox";
import { Closed } from "../schema.js";

const Rate = (description: string) => Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 1, description }));

export const Probability = Type.Number({ exclusiveMinimum: 0, exclusiveMaximum: 1 });

export const ThresholdGoal = Closed(
  {
    precision: Rate("The threshold with the most recall among those that have this precision on the validation part"),
    recall: Rate("The threshold with the most precision among those that have this recall on the validation part"),
  },
  { minProperties: 1, maxProperties: 1 },
);
export type ThresholdGoal = Static<typeof ThresholdGoal>;
