// The SE(3)-Transformer as a kind of model.

import Type from "#typebox";
import { unworkable } from "../../../spec/problem.js";
import { Count } from "../../../spec/schema.js";
import type { MoleculeKind } from "../kind.js";
import { pairHarmonics } from "./harmonics.js";
import type { Se3Sizes } from "./transformer.js";
import { se3Transformer } from "./transformer.js";

type Options = Omit<Se3Sizes, "layers" | "pooling">;

/** Largest first, each with the training molecules that it takes to be worth its cost. */
const SIZES = [
  { least: 20_000, size: { layers: 7, degrees: 4, channels: 32, heads: 8 } },
  { least: 5000, size: { layers: 5, degrees: 3, channels: 16, heads: 4 } },
  { least: 0, size: { layers: 3, degrees: 2, channels: 16, heads: 4 } },
];

export const se3: MoleculeKind<Options> = {
  summary: "The SE(3)-Transformer: attention over atoms in 3D, whose answer no rotation changes",
  options: {
    heads: Count(1, 256, "The number of attention heads"),
    degrees: Count(1, 4, "How many degrees its features have, counted from degree 0"),
    channels: Count(1, 1024, "The number of channels of each degree"),
    channelsDiv: Count(1, 1024, "Attention works on channels / channelsDiv channels"),
    norm: Type.Boolean({ description: "Add a norm nonlinearity after each attention block" }),
    layerNorm: Type.Boolean({ description: "Use layer normalisation in the radial networks" }),
  },
  geometric: true,
  candidates: (request, trainCount) =>
    SIZES.filter(({ least }) => trainCount >= least).map(({ size }) => {
      const { channels = size.channels, channelsDiv = channels % 2 === 0 ? 2 : 1 } = request;
      const heads = [size.heads, 4, 2].find((count) => (channels / channelsDiv) % count === 0) ?? 1;
      return { ...size, heads, channelsDiv, pooling: "max", norm: true, layerNorm: true };
    }),
  sizeOptions: ["layers", "degrees", "channels"],
  describe: ({ layers, degrees, channels }) => `${layers} layers, ${degrees} degrees and ${channels} channels`,
  coreSeconds: (weights) => 2.2e-3 + 5e-9 * weights,
  check({ channels, channelsDiv, heads }) {
    if (channels % (channelsDiv * heads) === 0) return;
    const reason = `${heads} heads cannot share model.channels / model.channelsDiv = ${channels} / ${channelsDiv} channels evenly.`;
    const advice = `Make model.channels a multiple of ${channelsDiv * heads}, or change model.heads.`;
    throw unworkable("heads-mismatch", "/model/heads", `${reason} ${advice}`);
  },
  build: (spec, shape, params) => ({
    embeddingWidth: spec.degrees * spec.channels,
    run: se3Transformer({ pooling: "max", ...spec }, shape, params),
    harmonics: ({ positions, pairs }) => pairHarmonics(positions, pairs, spec.degrees),
  }),
};
