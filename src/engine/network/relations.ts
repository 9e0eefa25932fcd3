// The relations that a model reads, and which of a dataset's they are.

import { isTyped } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { Problem } from "../../spec/problem.js";
import { unworkable } from "../../spec/problem.js";
import { totalWidth } from "../../spec/sums.js";
import type { EdgeEncoders } from "../features/edge-inputs.js";
import type { Encoder } from "../features/encoder.js";
import type { RelationName } from "../graph/block.js";
import { relationKey } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import type { Direction } from "../graph/direction.js";
import { isDirected, messageRelations } from "../graph/direction.js";
import type { ModelShape } from "../models/model.js";

/** `reverse` is kept by a model that reads edges backwards, since it tells which relations were turned round. */
export type TrainedRelation = RelationName & { reverse?: string };

/** What gives a model's relations their meaning. */
interface Trained {
  spec: TrainSpec;
  encoders: Record<string, Encoder>;
  edgeEncoders?: EdgeEncoders;
  relations?: TrainedRelation[];
}

const directionOf = ({ spec }: Trained): Direction => spec.model.direction ?? "in";

function mismatch(detail: string): Problem {
  return unworkable("relation-mismatch", "/dataset", `${detail} Use a dataset like the one that it was trained on.`);
}

/** The model's name for each of the dataset's relations. They may come in any order, and a plain graph's has any name. */
export function matchRelations(data: GraphData, description: Trained): TrainedRelation[] {
  const { relations, encoders, edgeEncoders } = description;
  const direction = directionOf(description);
  const given = data.relations.map(({ src, name, dst, reverse }) => ({
    src,
    name,
    dst,
    ...(direction !== "in" && reverse !== undefined && { reverse }),
  }));
  if (!relations) return given;
  const plain = ![data, { nodeTypes: Object.keys(encoders), relations }].some(isTyped);
  if (plain && relations.length === 1 && given.length === 1) {
    if (direction === "both" && isDirected(relations[0]) && !isDirected(given[0]) && data.relations[0].count > 0)
      throw mismatch("The model tells incoming edges from outgoing ones, and the dataset has each edge both ways.");
    // Joining the two directions takes no weights of its own, so it follows the dataset.
    if (direction === "undirected" && isDirected(given[0])) return [{ ...relations[0], reverse: undefined }];
    return relations;
  }
  if (plain && direction !== "both" && !edgeEncoders) return given;
  const [trained, found] = [relations, given].map((list) => list.map(relationKey).sort().join(", ") || "none");
  if (trained !== found) throw mismatch(`The model reads the relations ${trained}, and the dataset has ${found}.`);
  const byKey = new Map(relations.map((relation) => [relationKey(relation), relation]));
  return given.map((relation) => byKey.get(relationKey(relation)) ?? relation);
}

/** The relations that the model's layers have weights for, and the width of their edges' inputs. */
export function relationShape(description: Trained): Pick<ModelShape, "relations" | "edgeInputs"> {
  const { relations: trained = [], edgeEncoders = {} } = description;
  const relations = messageRelations(trained, directionOf(description));
  const widths = relations.flatMap((relation) => {
    const encoder = edgeEncoders[relationKey(trained[relation.stored])];
    return encoder ? [[relationKey(relation), totalWidth(encoder.columns)]] : [];
  });
  return { relations, edgeInputs: Object.fromEntries(widths) };
}
