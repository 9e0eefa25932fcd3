import { tensor } from "@tensorflow/tfjs-core";
import type { Kernels } from "../kernels.js";
import { argMax, logSumExp, sigmoid, softPlus, tweedie } from "../scalar.js";
import { valuesOf, widthOf } from "./values.js";

export const loss: Kernels["loss"] = (outputs, targets) => {
  const [values, width] = [valuesOf(outputs), widthOf(outputs)];
  const gradient = new Float32Array(values.length);
  let [total, truePositives, falsePositives, falseNegatives] = [0, 0, 0, 0];
  const count = (predicted: boolean, actual: boolean): void => {
    if (predicted && actual) truePositives++;
    else if (predicted) falsePositives++;
    else if (actual) falseNegatives++;
  };

  if (targets.kind === "cross-entropy") {
    for (let r = 0; r < outputs.shape[0]; r++) {
      const label = targets.classes[r];
      if (label < 0) continue;
      const logits = values.subarray(r * width, (r + 1) * width);
      const [normaliser, top] = [logSumExp(logits), argMax(logits)];
      const weight = targets.weights?.[label] ?? 1;
      total += weight * (normaliser - logits[label]);
      logits.forEach((logit, c) => {
        gradient[r * width + c] = weight * targets.share * (Math.exp(logit - normaliser) - Number(c === label));
        count(c === top, c === label);
      });
    }
  } else {
    values.forEach((value, i) => {
      const target = targets.values[i];
      if (Number.isNaN(target)) return;
      if (targets.kind === "squared") {
        total += (value - target) ** 2;
        gradient[i] = targets.share * 2 * (value - target);
      } else if (targets.kind === "absolute") {
        total += Math.abs(value - target);
        gradient[i] = targets.share * Math.sign(value - target);
      } else if (targets.kind === "tweedie") {
        const cell = tweedie(value, target);
        total += cell.loss;
        gradient[i] = targets.share * cell.slope;
      } else {
        total += softPlus(value) - value * target;
        gradient[i] = targets.share * (sigmoid(value) - target);
        count(value > 0, target > 0.5);
      }
    });
  }
  const summary = Float32Array.of(total * targets.share, truePositives, falsePositives, falseNegatives);
  return { summary: tensor(summary), gradient: tensor(gradient, outputs.shape) };
};
