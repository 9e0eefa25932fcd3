// What both addons export from native/shared/portable.h, which checks every argument's shape.

/** Matrices, arrays and edges go in the form that the addon's `Operands` give them. */
export type Call = (args: Record<string, unknown>) => void;

export type PortableAddon = Record<
  | "pointwise"
  | "pointwiseGradient"
  | "product"
  | "copyColumns"
  | "weighEdges"
  | "attend"
  | "attendGradient"
  | "normalize"
  | "normalizeGradient"
  | "attendToEdges"
  | "attendToEdgesGradient"
  | "largest"
  | "summarize"
  | "summarizeGradient",
  Call
>;
