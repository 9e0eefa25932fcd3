import type { ModelSpec } from "../../../src/spec/job-spec.js";

const SIZES = { layers: 3, hidden: 6, dropout: 0.3, dropInput: true };

export const MODEL_SPECS: ModelSpec[] = [
  ...(["sage", "gcn", "gin", "pna", "mlp"] as const).map((kind) => ({ ...SIZES, kind })),
  { ...SIZES, kind: "gat", hidden: 3, heads: 2, outputHeads: 2 },
  { ...SIZES, kind: "appnp", alpha: 0.2 },
  { ...SIZES, kind: "gcnii", alpha: 0.2, theta: 0.5, sharedWeights: true },
];
