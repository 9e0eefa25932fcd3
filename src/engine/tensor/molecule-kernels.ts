// Calls either addon's portable kernels for molecule models.

import type { Tensor } from "@tensorflow/tfjs-core";
import type { PortableAddon } from "../native/portable-binding.js";
import type { EdgeAttention, MoleculeKernels } from "./equivariant.js";
import type { Operands } from "./operands.js";

export function moleculeKernels(addon: PortableAddon, { create, matrix, array }: Operands): MoleculeKernels {
  const attentionOf = ({ messages, queries, incoming }: EdgeAttention, shares: Tensor): Record<string, unknown> => ({
    messages: messages.map(matrix),
    queries: queries.map(matrix),
    incoming: { offsets: array(incoming.offsets), sources: array(incoming.sources) },
    shares: matrix(shares),
  });

  return {
    normalize({ rows, scale, shift, components }) {
      const result = create(rows.shape);
      addon.normalize({
        rows: matrix(rows),
        scale: matrix(scale),
        shift: matrix(shift),
        components,
        result: matrix(result),
      });
      return result;
    },

    normalizeGradient({ rows, scale, shift, components }, gradient) {
      const results = [create(rows.shape), create([rows.shape[0], scale.size]), create([rows.shape[0], scale.size])];
      const [ofRows, ofScale, ofShift] = results.map(matrix);
      addon.normalizeGradient({
        rows: matrix(rows),
        scale: matrix(scale),
        shift: matrix(shift),
        components,
        gradient: matrix(gradient),
        ofRows,
        ofScale,
        ofShift,
      });
      return results;
    },

    attendToEdges(attention) {
      const { messages, queries, heads } = attention;
      const { rows, columns } = matrix(queries[0]);
      const [output, shares] = [create([rows, messages.length ** 2 * columns]), create([messages[0].shape[0], heads])];
      addon.attendToEdges({ ...attentionOf(attention, shares), result: matrix(output) });
      return { output, shares };
    },

    attendToEdgesGradient(attention, { output, shares }, gradient) {
      const results = [...attention.messages, ...attention.queries].map(({ shape }) => create(shape));
      addon.attendToEdgesGradient({
        ...attentionOf(attention, shares),
        output: matrix(output),
        gradient: matrix(gradient),
        results: results.map(matrix),
      });
      return results;
    },

    largest(rows, starts, gradient) {
      const result = create(gradient ? rows.shape : [starts.length - 1, matrix(rows).columns]);
      addon.largest({
        rows: matrix(rows),
        starts: array(starts),
        gradient: gradient && matrix(gradient),
        result: matrix(result),
      });
      return result;
    },
  };
}
