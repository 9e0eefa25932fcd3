// Spreads the training nodes' residuals over the graph (Jia and Benson, 2020; Huang et al., 2021). In each hop, a
// training node holds its residual, and any other node takes decay · the mean of its neighbours.
//
//   chain a–b–c, where a is a training node with residual 1, and decay 1
//   after hop 1: b ½, c 0      after hop 2: b ½, c ½

import Value from "#typebox/value";
import { Spreading } from "../../spec/job-result.js";
import { mapTypes } from "../graph/block.js";
import type { Graph } from "../graph/whole.js";
import { linearSum, type Term } from "../ops/linear-sum.js";
import { aggregate } from "../ops/rows.js";
import type { Ranks } from "../ranks/ranks.js";
import type { TensorFile } from "../storage/safetensors.js";
import { backend } from "../tensor/active.js";
import { tensor, tidy } from "../tensor/tensor.js";
import { trainingTable } from "./training-nodes.js";

const SETTINGS = "nodewise.spreading";
const RESIDUALS = "nodewise.residuals";

/** [nodes, width] by type. A type that nothing has reached is left out. */
export type Field = Record<string, Float32Array | undefined>;

export interface Residuals {
  nodeType: string;
  width: number;
  /** Each training node's row in the graph, or −1 where it has none. */
  rows: Int32Array;
  /** [rows, width] */
  values: Float32Array;
}

export class Spreader {
  /** By type, over all relations. */
  private readonly degrees: Record<string, Float32Array>;

  /** With `ranks`, each has the in-edges of its own nodes, and every call is collective. */
  constructor(
    private readonly graph: Graph,
    private readonly residuals: Residuals,
    private readonly ranks?: Ranks,
  ) {
    this.degrees = mapTypes(graph.nodes, ({ destinations }) => new Float32Array(destinations));
    for (const { dst, offsets } of graph.relations) {
      const degrees = this.degrees[dst];
      for (let v = 0; v < degrees.length; v++) degrees[v] += offsets[v + 1] - offsets[v];
    }
    for (const degrees of Object.values(this.degrees)) ranks?.sum(degrees);
  }

  /** The field before the first hop, and after each. Unless `holds`, a residual is sent once, so a hop's field is what it adds. */
  *fields({ hops, decay }: Omit<Spreading, "strength">, holds = true): Generator<Field> {
    let field = this.withResiduals({}, true);
    yield field;
    for (let hop = 0; hop < hops; hop++) {
      const before = field;
      const means = mapTypes(this.degrees, (_, type) => this.means(before, type, decay));
      field = this.withResiduals(means, holds);
      yield field;
    }
  }

  /** Gives the training nodes their residuals, or zeros. */
  private withResiduals(field: Field, holds: boolean): Field {
    const { nodeType, width, rows, values } = this.residuals;
    const table = field[nodeType] ?? new Float32Array(this.degrees[nodeType].length * width);
    for (let i = 0; i < rows.length; i++)
      for (let c = 0; rows[i] >= 0 && c < width; c++) table[rows[i] * width + c] = holds ? values[i * width + c] : 0;
    return { ...field, [nodeType]: table };
  }

  private means(field: Field, type: string, decay: number): Float32Array | undefined {
    const { graph } = this;
    const { width } = this.residuals;
    const degrees = this.degrees[type];
    const incoming = graph.relations.filter(({ src, dst }) => dst === type && field[src]?.length);
    if (incoming.length === 0 || degrees.length === 0) return undefined;
    const means = new Float32Array(degrees.length * width);
    tidy(() => {
      const tables = mapTypes(field, (values, src) =>
        values && incoming.some((relation) => relation.src === src)
          ? tensor(values, [values.length / width, width])
          : undefined,
      );
      const terms = incoming.flatMap((relation): Term[] => {
        const table = tables[relation.src];
        return table ? [[{}, aggregate(graph, relation, { table }, "sum")]] : [];
      });
      const sums = backend()
        .spilling(() => linearSum(terms))
        .dataSync();
      for (let v = 0; v < degrees.length; v++) {
        const factor = decay / (degrees[v] || 1);
        for (let at = v * width; at < (v + 1) * width; at++) means[at] = factor * sums[at];
      }
    });
    this.ranks?.sum(means);
    return means;
  }
}

export const packSpreading = (spreading: Spreading, { rows, width, values }: Residuals): TensorFile => ({
  metadata: { [SETTINGS]: JSON.stringify(spreading) },
  tensors: { [RESIDUALS]: { shape: [rows.length, width], values } },
});

export const spreadsResiduals = ({ metadata }: TensorFile): boolean => SETTINGS in metadata;

/** Of a file with `count` training nodes and `width` outputs. */
export function unpackSpreading(file: TensorFile, count: number, width: number): [Spreading, Float32Array] {
  const spreading: unknown = JSON.parse(file.metadata[SETTINGS]);
  if (!Value.Check(Spreading, spreading)) throw new Error("It does not say how far and how strongly residuals spread.");
  return [spreading, trainingTable(file, RESIDUALS, count, width)];
}
