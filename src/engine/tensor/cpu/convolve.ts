// The SE(3) convolution, one pair of degrees at a time.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Addon, Matrix } from "../../native/binding.js";
import {
  type Convolution,
  type ConvolutionKernels,
  type ConvolutionSizes,
  convolutionSizes,
  type DegreePair,
} from "../equivariant.js";
import { blockOf } from "../molecule-kernels.js";
import type { NativeStorage } from "../native-storage.js";
import { isRecording } from "../tape.js";

export function convolutionKernels(addon: Addon, storage: NativeStorage): ConvolutionKernels {
  const unitsOf = (hidden: Tensor, { pairs, units }: ConvolutionSizes, { hiddenStart }: DegreePair): Matrix =>
    blockOf(storage.matrix(hidden), hiddenStart, pairs, units);
  const messagesOf = (
    messages: Tensor,
    { pairs }: ConvolutionSizes,
    { messageStart, to, outputs }: DegreePair,
  ): Matrix => blockOf(storage.matrix(messages), messageStart, 2 * pairs, to * outputs);
  const operandsOf = (
    { features, hidden, senders }: Convolution,
    sizes: ConvolutionSizes,
    network: DegreePair,
  ): object => ({
    inputDegree: network.inputDegree,
    outputDegree: network.outputDegree,
    senders,
    training: isRecording(),
    features: blockOf(storage.matrix(features), network.featureStart, sizes.atoms * network.from, sizes.inputs),
    hidden: unitsOf(hidden, sizes, network),
    weight: storage.matrix(network.weight),
    basis: storage.matrix(network.basis),
  });

  return {
    convolve(convolution) {
      const sizes = convolutionSizes(convolution);
      const messages = storage.create([sizes.messageSize]);
      for (const network of sizes.networks) {
        addon.convolve({
          ...operandsOf(convolution, sizes, network),
          messages: messagesOf(messages, sizes, network),
          add: network.inputDegree > 0,
        });
      }
      return messages;
    },

    convolveGradient(convolution, gradient) {
      const sizes = convolutionSizes(convolution);
      const { atoms, pairs, inputs, inputDegrees, networks } = sizes;
      const ofFeatures = storage.create(convolution.features.shape);
      const ofHidden = storage.create(convolution.hidden.shape);
      const ofWeights = networks.map(({ weight }) => storage.create(weight.shape));
      for (const { inputDegree, from, featureStart } of networks.slice(0, inputDegrees)) {
        const ofSent = networks.flatMap((network, n) => {
          if (network.inputDegree !== inputDegree) return [];
          const byEdge = storage.create([2 * pairs, from * inputs]);
          addon.convolveGradient({
            ...operandsOf(convolution, sizes, network),
            gradient: messagesOf(gradient, sizes, network),
            ofSent: storage.matrix(byEdge),
            ofHidden: unitsOf(ofHidden, sizes, network),
            ofWeight: storage.matrix(ofWeights[n]),
          });
          return byEdge;
        });
        addon.linearSum({
          terms: ofSent.map((table) => ({ table: storage.matrix(table), edges: convolution.outgoing })),
          activation: { relu: false },
          output: blockOf(storage.matrix(ofFeatures), featureStart, atoms, from * inputs),
        });
        for (const table of ofSent) table.dispose();
      }
      return [ofFeatures, ofHidden, ...ofWeights];
    },
  };
}
