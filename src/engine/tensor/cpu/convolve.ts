import type { Addon } from "../../native/binding.js";
import { type ConvolutionKernels, type Coupling, couplingSizes } from "../equivariant.js";
import type { NativeStorage } from "../native-storage.js";
import { isRecording } from "../tape.js";

export function convolutionKernels(addon: Addon, storage: NativeStorage): ConvolutionKernels {
  const operandsOf = (part: Coupling): object => ({
    ...part,
    training: isRecording(),
    features: storage.matrix(part.features),
    hidden: storage.matrix(part.hidden),
    weight: storage.matrix(part.weight),
    basis: storage.matrix(part.basis),
  });
  return {
    convolve(parts) {
      const { pairs, to, outputs } = couplingSizes(parts[0]);
      const messages = storage.create([2 * pairs, to * outputs]);
      for (const [i, part] of parts.entries())
        addon.convolve({ ...operandsOf(part), messages: storage.matrix(messages), add: i > 0 });
      return messages;
    },

    convolveGradient(part, gradient) {
      const { pairs, from, inputs } = couplingSizes(part);
      const results = [[2 * pairs, from * inputs], part.hidden.shape, part.weight.shape].map((shape) =>
        storage.create(shape),
      );
      const [ofSent, ofHidden, ofWeight] = results.map((result) => storage.matrix(result));
      addon.convolveGradient({ ...operandsOf(part), gradient: storage.matrix(gradient), ofSent, ofHidden, ofWeight });
      return results;
    },
  };
}
