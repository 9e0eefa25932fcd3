// Calls either addon's portable kernels for molecule models.

import type { Tensor } from "@tensorflow/tfjs-core";
import type { Matrix } from "../native/binding.js";
import type { PortableAddon } from "../native/portable-binding.js";
import { type EdgeAttention, type MoleculeKernels, type Normalization, normalizedRuns } from "./equivariant.js";
import type { Operands } from "./operands.js";

/** The matrix that begins at value `start` of another. */
export const blockOf = ({ region, offset }: Matrix, start: number, rows: number, columns: number): Matrix => ({
  region,
  offset: offset + 4 * start,
  rows,
  columns,
});

export function moleculeKernels(addon: PortableAddon, { create, matrix, array }: Operands): MoleculeKernels {
  const attentionOf = (attention: EdgeAttention, shares: Tensor): Record<string, unknown> => ({
    degrees: attention.degrees,
    keyed: attention.keyed,
    messages: matrix(attention.messages),
    queries: matrix(attention.queries),
    incoming: { offsets: array(attention.incoming.offsets), sources: array(attention.incoming.sources) },
    shares: matrix(shares),
  });

  const normalizationOf = ({ rows, scales, shifts, vectors }: Normalization): Record<string, unknown> => ({
    rows: matrix(rows),
    scales: scales.map(matrix),
    shifts: shifts.map(matrix),
    vectors,
  });

  return {
    normalize(normalization) {
      const result = create(normalization.rows.shape);
      addon.normalize({ ...normalizationOf(normalization), result: matrix(result) });
      return result;
    },

    normalizeGradient(normalization, gradient) {
      const { runs, count, channels } = normalizedRuns(normalization);
      const ofRows = create(normalization.rows.shape);
      const parts = create([2 * runs * count, channels]);
      addon.normalizeGradient({
        ...normalizationOf(normalization),
        gradient: matrix(gradient),
        ofRows: matrix(ofRows),
        parts: matrix(parts),
      });
      return [ofRows, parts];
    },

    attendToEdges(attention) {
      const { queries, degrees, heads, incoming } = attention;
      const output = create([(incoming.offsets.length - 1) * degrees ** 2, matrix(queries).columns]);
      const shares = create([incoming.sourceCount, heads]);
      addon.attendToEdges({ ...attentionOf(attention, shares), result: matrix(output) });
      return { output, shares };
    },

    attendToEdgesGradient(attention, { output, shares }, gradient) {
      const ofMessages = create(attention.messages.shape);
      const ofQueries = create(attention.queries.shape);
      addon.attendToEdgesGradient({
        ...attentionOf(attention, shares),
        output: matrix(output),
        gradient: matrix(gradient),
        ofMessages: matrix(ofMessages),
        ofQueries: matrix(ofQueries),
      });
      return [ofMessages, ofQueries];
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
