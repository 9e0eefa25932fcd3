// Calls the portable kernels of either addon.

import type { Tensor } from "@tensorflow/tfjs-core";
import { totalCount, totalWidth } from "../../spec/sums.js";
import type { Floats, Indices } from "../graph/block.js";
import type { Aggregation, Dropout } from "../native/operands.js";
import type { PortableAddon } from "../native/portable-binding.js";
import { generalKernels } from "./general-kernels.js";
import { linkKernels } from "./link-kernels.js";
import { moleculeKernels } from "./molecule-kernels.js";
import type { Operands } from "./operands.js";
import { dropoutOperand, edgesOperand, matrixOperands } from "./operands.js";
import type { Attended, Attention, PortableKernels, Summary } from "./portable.js";

/** The floats of native/shared/kernels/summary.h's Handout. */
const HANDOUT = 7;

export function portableKernels(addon: PortableAddon, operands: Operands): PortableKernels {
  const { create, matrix } = operands;
  const array = (values?: Indices | Floats | Float64Array): object | undefined => values && operands.array(values);
  const edgesOf = (edges: Aggregation): object => edgesOperand(operands, edges);
  const dropoutOf = (dropout?: Dropout): object | undefined => dropoutOperand(operands, dropout);
  const matrices = (tensors: Record<string, Tensor>): Record<string, unknown> => matrixOperands(operands, tensors);
  const attentionOf = (
    { edges, dropout, ...inputs }: Attention,
    { output, logSums }: Attended,
  ): Record<string, unknown> => ({
    ...matrices({ ...inputs, output, logSums }),
    edges: edgesOf(edges),
    dropout: dropoutOf(dropout),
  });
  const summaryOf = ({ edges, ids, degrees, ...inputs }: Summary): Record<string, unknown> => ({
    ...matrices(inputs),
    edges: edgesOf(edges),
    ids: array(ids),
    degrees: array(degrees),
  });

  return {
    ...generalKernels(addon, operands),
    ...moleculeKernels(addon, operands),
    ...linkKernels(addon, operands),

    pointwise(pieces, map) {
      const result = create([totalCount(pieces), matrix(pieces[0].table).columns]);
      let first = 0;
      for (const { table, ids, count } of pieces) {
        const rows = { table: matrix(operands.reachable(table)), ids: array(ids), count };
        addon.pointwise({ ...rows, map: { ...map, dropout: dropoutOf(map.dropout) }, result: matrix(result), first });
        first += count;
      }
      return result;
    },

    pointwiseGradient(gradient, output, count, map) {
      const result = create([count, matrix(gradient).columns]);
      addon.pointwiseGradient({
        ...matrices({ gradient, result, ...(map.elu && { output }) }),
        map: { ...map, dropout: dropoutOf(map.dropout) },
      });
      return result;
    },

    joinColumns(pieces, count) {
      const result = create([count, totalWidth(pieces)]);
      let to = 0;
      for (const { table, from, width } of pieces) {
        addon.copyColumns({ source: table && matrix(table), result: matrix(result), from, to, width });
        to += width;
      }
      return result;
    },

    weighEdges({ edges, ids, degrees, norms, scale, loops }) {
      const destinations = edges.offsets.length - 1;
      const count = edges.sources.length + (loops ? destinations : 0);
      const traits = [edges.offsets, edges.weights, ids, degrees, norms, scale, loops];
      const weighed = operands.derivedEdges(edges.sources, traits, destinations, count, (result) => {
        const arrays = { ids: array(ids), degrees: array(degrees), norms: array(norms) };
        addon.weighEdges({ edges: edgesOf(edges), ...arrays, scale, loops, result });
      });
      return { ...weighed, sourceCount: edges.sourceCount, mean: false };
    },

    attend(attention) {
      const { shape } = attention.destinationScores;
      const attended = { output: create([shape[0], matrix(attention.values).columns]), logSums: create(shape) };
      addon.attend(attentionOf(attention, attended));
      return attended;
    },

    attendGradient(attention, attended, gradient) {
      const { values, sourceScores, destinationScores, edges } = attention;
      const [ofValues, ofSourceScores, ofDestinationScores, expected] = [
        values,
        sourceScores,
        destinationScores,
        destinationScores,
      ].map(({ shape }) => create(shape));
      addon.attendGradient({
        // Reversing a mean would divide the weights by the degrees, which the shares do not hold.
        reversed: operands.reversed({ ...edges, mean: false }),
        ...attentionOf(attention, attended),
        ...matrices({ gradient, expected, ofValues, ofSourceScores, ofDestinationScores }),
      });
      expected.dispose();
      return [ofValues, ofSourceScores, ofDestinationScores];
    },

    summarize(summary) {
      const { rows, columns } = matrix(summary.own);
      const result = create([rows, 12 * columns]);
      addon.summarize({ ...summaryOf(summary), result: matrix(result) });
      return result;
    },

    summarizeGradient(summary, gradient) {
      const { rows, columns } = matrix(summary.own);
      const [ofSent, ofOwn, handouts] = [summary.sent.shape, summary.own.shape, [rows, HANDOUT * columns]].map(
        (shape) => create(shape),
      );
      addon.summarizeGradient({
        reversed: operands.reversed(summary.edges),
        ...summaryOf(summary),
        ...matrices({ gradient, ofSent, ofOwn, handouts }),
      });
      handouts.dispose();
      return [ofSent, ofOwn];
    },
  };
}
