// One SciPy sparse matrix, as a graph without features.
import { openScipy } from "../arrays/sparse.js";
import type { Layout } from "./layout.js";
import { adjacencyEdges, adjacencyWeights, importPlain } from "./numbered/plain.js";

export const scipy: Layout = (npz) =>
  npz.find("format.npy") &&
  ((context) => {
    const matrix = openScipy(npz);
    return importPlain(context, { count: matrix.rows }, adjacencyEdges(matrix), adjacencyWeights(matrix));
  });
