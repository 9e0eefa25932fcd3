// A link model's validation scores without some inputs.

import { isRelation } from "../../../spec/defaults/look-up.js";
import type { Scores } from "../../../spec/job-result.js";
import type { GraphData } from "../../graph/data.js";
import { wholeBlocks } from "../../network/layerwise.js";
import type { Ablation, Work } from "../ablation.js";
import { NetworkAblation, passCost } from "../network-ablation.js";
import type { LinkVectors } from "../ranking/vectors.js";
import { exactVectors, type LinkNetwork } from "./network.js";

const MOST_SOURCES = 600;
/** The sample where the larger one does not pay for every input. */
const FEWEST_SOURCES = 200;
// In rows through a layer: a source's negatives, its close pairs and its list, and each score of the catalogue.
const SOURCE_COST = 100;
const SCORE_COST = 1 / 64;

export interface LinkValidation {
  /** Those that an epoch's validation takes. */
  sources: number;
  destinations: number;
  /** Of `most` sources. Unless it `readsLinks`, the decoder adds nothing for the neighbours that a pair shares. */
  scores(vectors: LinkVectors, most: number, readsLinks: boolean): Scores;
}

export function linkAblation(network: LinkNetwork, data: GraphData, validation: LinkValidation, work: Work): Ablation {
  const { graph, model, description } = network;
  const ablation = new NetworkAblation(network, data);
  const all = wholeBlocks(graph, model.layers.length);
  const costOf = (sources: number): number =>
    passCost(all) + sources * (SOURCE_COST + SCORE_COST * validation.destinations);
  const passesOf = (sources: number): number => ablation.passes(work, costOf(validation.sources), costOf(sources));
  const large = Math.min(MOST_SOURCES, validation.sources);
  const most = passesOf(large) < ablation.inputs.length ? Math.min(FEWEST_SOURCES, large) : large;
  const passes = passesOf(most);
  ablation.screen(passes);
  const predicted = data.relations.findIndex((relation) => isRelation(relation, description.spec.task.relation ?? []));
  return {
    inputs: ablation.inputs,
    isScreened: true,
    passes,
    scores: (without) =>
      ablation.without(without, all, (blocks, whole, relations) => {
        const vectors = exactVectors({ ...network, whole }, blocks);
        try {
          return validation.scores(vectors, most, !relations.includes(predicted));
        } finally {
          vectors.dispose();
        }
      }),
  };
}
