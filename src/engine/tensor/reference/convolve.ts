import { tensor } from "@tensorflow/tfjs-core";
import { type Convolution, convolutionSizes } from "../equivariant.js";
import type { Kernels } from "../kernels.js";
import { addRun, valuesOf } from "./values.js";

/** A term R[kernel] · factor · features[feature] of messages[message]. */
type Visit = (kernel: number, factor: number, feature: number, message: number) => void;

/** One radial network at one pair. */
interface RadialKernel {
  network: number;
  weight: Float32Array;
  /** Where its hidden units begin. */
  hiddenAt: number;
  kernel: Float64Array;
  forEachTerm(visit: Visit): void;
}

function* radialKernels(convolution: Convolution): Generator<RadialKernel> {
  const { pairs, units, inputs, networks } = convolutionSizes(convolution);
  const hidden = valuesOf(convolution.hidden);
  for (const [network, degrees] of networks.entries()) {
    const { inputDegree, outputDegree, from, to, couplings, outputs, featureStart, messageStart } = degrees;
    const [weight, basis] = [degrees.weight, degrees.basis].map(valuesOf);
    for (let pair = 0; pair < pairs; pair++) {
      const forEachTerm = (visit: Visit): void => {
        for (const edge of [2 * pair, 2 * pair + 1]) {
          for (let fba = 0; fba < couplings * to * from; fba++) {
            const f = Math.floor(fba / from / to);
            const sign = edge % 2 ? (-1) ** (Math.abs(inputDegree - outputDegree) + f) : 1;
            const factor = sign * basis[pair * couplings * to * from + fba];
            const feature = featureStart + (convolution.senders[edge] * from + (fba % from)) * inputs;
            const message = messageStart + (edge * to + (Math.floor(fba / from) % to)) * outputs;
            for (let o = 0; o < outputs; o++)
              for (let c = 0; c < inputs; c++)
                visit((o * inputs + c) * couplings + f, factor, feature + c, message + o);
          }
        }
      };
      const hiddenAt = degrees.hiddenStart + pair * units;
      const kernel = radialKernel(hidden.subarray(hiddenAt, hiddenAt + units), weight);
      yield { network, weight, hiddenAt, kernel, forEachTerm };
    }
  }
}

function radialKernel(hidden: Float32Array, weight: Float32Array): Float64Array {
  const kernel = new Float64Array(weight.length / hidden.length);
  for (let i = 0; i < weight.length; i++)
    kernel[Math.floor(i / hidden.length)] += weight[i] * hidden[i % hidden.length];
  return kernel;
}

export const convolve: Kernels["convolve"] = (convolution) => {
  const features = valuesOf(convolution.features);
  const messages = new Float64Array(convolutionSizes(convolution).messageSize);
  for (const { kernel, forEachTerm } of radialKernels(convolution)) {
    forEachTerm((at, factor, feature, message) => {
      messages[message] += kernel[at] * factor * features[feature];
    });
  }
  return tensor(Float32Array.from(messages), [messages.length]);
};

export const convolveGradient: Kernels["convolveGradient"] = (convolution, gradient) => {
  const { units } = convolutionSizes(convolution);
  const [features, hidden, upstream] = [convolution.features, convolution.hidden, gradient].map(valuesOf);
  const inputs = [convolution.features, convolution.hidden, ...convolution.weights.flat()];
  const results = inputs.map(({ size }) => new Float32Array(size));
  const [ofFeatures, ofHidden, ...ofWeights] = results;
  for (const { network, weight, hiddenAt, kernel, forEachTerm } of radialKernels(convolution)) {
    const ofKernel = new Float64Array(kernel.length);
    forEachTerm((at, factor, feature, message) => {
      ofFeatures[feature] += kernel[at] * factor * upstream[message];
      ofKernel[at] += features[feature] * factor * upstream[message];
    });
    for (const [at, value] of ofKernel.entries()) {
      addRun(ofHidden, hiddenAt, weight, at * units, units, value);
      addRun(ofWeights[network], at * units, hidden, hiddenAt, units, value);
    }
  }
  for (const [i, value] of hidden.entries()) if (value === 0) ofHidden[i] = 0;
  return results.map((values, i) => tensor(values, inputs[i].shape));
};
