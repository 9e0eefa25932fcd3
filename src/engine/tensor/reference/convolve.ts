import { tensor } from "@tensorflow/tfjs-core";
import { type Coupling, couplingSizes } from "../equivariant.js";
import type { Kernels } from "../kernels.js";
import { addRun, valuesOf, widthOf } from "./values.js";

/** A term R[kernel] · factor · features[feature] of messages[message], where `sent` is that feature's place by edge. */
type Visit = (kernel: number, factor: number, feature: number, sent: number, message: number) => void;

function forEachTerm(part: Coupling, pair: number, basis: Float32Array, visit: Visit): void {
  const { from, to, couplings, inputs, outputs } = couplingSizes(part);
  for (const edge of [2 * pair, 2 * pair + 1]) {
    for (let f = 0; f < couplings; f++) {
      const sign = edge % 2 ? (-1) ** (Math.abs(part.inputDegree - part.outputDegree) + f) : 1;
      for (let ba = 0; ba < to * from; ba++) {
        const [b, a, factor] = [
          Math.floor(ba / from),
          ba % from,
          sign * basis[(pair * couplings + f) * to * from + ba],
        ];
        for (let o = 0; o < outputs; o++) {
          for (let c = 0; c < inputs; c++) {
            visit(
              (o * inputs + c) * couplings + f,
              factor,
              (part.senders[edge] * from + a) * inputs + c,
              (edge * from + a) * inputs + c,
              (edge * to + b) * outputs + o,
            );
          }
        }
      }
    }
  }
}

function radialKernel(hidden: Float32Array, weight: Float32Array): Float64Array {
  const kernel = new Float64Array(weight.length / hidden.length);
  for (let i = 0; i < weight.length; i++)
    kernel[Math.floor(i / hidden.length)] += weight[i] * hidden[i % hidden.length];
  return kernel;
}

export const convolve: Kernels["convolve"] = (parts) => {
  const { pairs, to, outputs } = couplingSizes(parts[0]);
  const messages = new Float64Array(2 * pairs * to * outputs);
  for (const part of parts) {
    const [[features, hidden, weight, basis], units] = [
      [part.features, part.hidden, part.weight, part.basis].map(valuesOf),
      widthOf(part.hidden),
    ];
    for (let pair = 0; pair < pairs; pair++) {
      const kernel = radialKernel(hidden.subarray(pair * units, (pair + 1) * units), weight);
      forEachTerm(part, pair, basis, (at, factor, feature, _, message) => {
        messages[message] += kernel[at] * factor * features[feature];
      });
    }
  }
  return tensor(Float32Array.from(messages), [2 * pairs, to * outputs]);
};

export const convolveGradient: Kernels["convolveGradient"] = (part, gradient) => {
  const [{ pairs, from, inputs }, units] = [couplingSizes(part), widthOf(part.hidden)];
  const [features, hidden, weight, basis, upstream] = [
    part.features,
    part.hidden,
    part.weight,
    part.basis,
    gradient,
  ].map(valuesOf);
  const [ofSent, ofHidden, ofWeight] = [2 * pairs * from * inputs, hidden.length, weight.length].map(
    (size) => new Float32Array(size),
  );
  for (let pair = 0; pair < pairs; pair++) {
    const kernel = radialKernel(hidden.subarray(pair * units, (pair + 1) * units), weight);
    const ofKernel = new Float64Array(kernel.length);
    forEachTerm(part, pair, basis, (at, factor, feature, sent, message) => {
      ofSent[sent] += kernel[at] * factor * upstream[message];
      ofKernel[at] += features[feature] * factor * upstream[message];
    });
    for (const [at, value] of ofKernel.entries()) {
      addRun(ofHidden, pair * units, weight, at * units, units, value);
      addRun(ofWeight, at * units, hidden, pair * units, units, value);
    }
  }
  const masked = ofHidden.map((value, i) => (hidden[i] === 0 ? 0 : value));
  return [
    tensor(ofSent, [2 * pairs, from * inputs]),
    tensor(masked, part.hidden.shape),
    tensor(ofWeight, part.weight.shape),
  ];
};
