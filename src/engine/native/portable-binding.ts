// What both addons export alike. They check every argument's shape, and the indices that the host has seen.

/** Matrices, arrays and edges go in the form that the addon's `Operands` give them. */
export type Call = (args: Record<string, unknown>) => void;

export type PortableAddon = Record<
  | "pointwise"
  | "pointwiseGradient"
  | "unary"
  | "binary"
  | "groupSums"
  | "countUp"
  | "sumSegments"
  | "spreadSegments"
  | "segmentSoftmax"
  | "segmentSoftmaxGradient"
  | "dropEdges"
  | "moments"
  | "standardize"
  | "standardizeGradient"
  | "copyColumns"
  | "weighEdges"
  | "attend"
  | "attendGradient"
  | "normalize"
  | "normalizeGradient"
  | "attendToEdges"
  | "attendToEdgesGradient"
  | "pack"
  | "optimize"
  | "optimizeRows"
  | "addScaled"
  | "putRows"
  | "largest"
  | "unitRows"
  | "pairDots"
  | "pairDotsGradient"
  | "logSums"
  | "topK"
  | "summarize"
  | "summarizeGradient",
  Call
>;
