// Spread residuals whose every hop is kept, so that a grown graph costs only the rows that are stale.

import type { Spreading } from "../../spec/job-result.js";
import { sum } from "../../spec/sums.js";
import { mapTypes, NO_NODES } from "../graph/block.js";
import type { GrownRelation } from "../graph/growth.js";
import type { Graph } from "../graph/whole.js";
import type { Reach } from "../models/model.js";
import { type Field, type Residuals, Spreader } from "./spreading.js";
import { type Change, staleRows } from "./stale-rows.js";
import type { PlaceOf } from "./training-nodes.js";

/** A node's row of a field. Nothing stands for zeros. */
type RowOf = (type: string, v: number) => Float32Array | undefined;

/** The rows that some nodes' spread residuals are made of. */
export interface KeptHops extends Pick<Residuals, "nodeType" | "width"> {
  spreading: Spreading;
  /** Before the first hop, and after each. */
  rowsAfter: RowOf[];
}

export class KeptSpreading {
  /** Before the first hop and after each, or only after the last where the graph cannot grow. */
  private readonly fields: Field[] = [];

  constructor(
    graph: Graph,
    private readonly spreading: Spreading,
    private readonly residuals: Residuals,
    growing: boolean,
  ) {
    for (const field of new Spreader(graph, residuals).fields(spreading)) {
      if (!growing) this.fields.pop();
      this.fields.push(field);
    }
  }

  get bytes(): number {
    const tables = this.fields.flatMap((field) => Object.values(field));
    return sum([...tables, this.residuals.values].map((table) => table?.byteLength ?? 0));
  }

  /** Adds to the `outputs` of `rows`, which are no training nodes. The `inputs` of a change are its new training nodes. */
  correct(rows: Int32Array, outputs: Float32Array[], placeOf: PlaceOf, change?: Change): void {
    const rowOf = change
      ? this.recomputed(rows, placeOf, change)[this.spreading.hops]
      : this.kept(this.fields.length - 1);
    for (const [i, v] of rows.entries()) {
      const spread = rowOf(this.residuals.nodeType, v);
      for (const [c, value] of spread?.entries() ?? []) outputs[i][c] += this.spreading.strength * value;
    }
  }

  hopsBehind(rows: Int32Array, placeOf: PlaceOf, change?: Change): KeptHops {
    const { spreading, residuals, fields } = this;
    if (fields.length <= spreading.hops) throw new Error("The hops were not kept.");
    const rowsAfter = change ? this.recomputed(rows, placeOf, change) : fields.map((_, hop) => this.kept(hop));
    return { spreading, nodeType: residuals.nodeType, width: residuals.width, rowsAfter };
  }

  private kept(hop: number): RowOf {
    const { width } = this.residuals;
    return (type, v) => {
      const table = this.fields[hop][type];
      return table && v * width < table.length ? table.subarray(v * width, (v + 1) * width) : undefined;
    };
  }

  private recomputed(wanted: Int32Array, placeOf: PlaceOf, change: Change): RowOf[] {
    const { nodeType, width, values } = this.residuals;
    const { hops } = this.spreading;
    const residualOf: RowOf = (type, v) => {
      const place = type === nodeType ? placeOf(v) : -1;
      return place < 0 ? undefined : values.subarray(place * width, (place + 1) * width);
    };
    const stale = staleRows(change, Array<Reach>(hops).fill("neighbours"), { [nodeType]: wanted });
    const rowsAfter = [residualOf];
    for (let hop = 1; hop <= hops; hop++) {
      const before = rowsAfter[hop - 1];
      const patches = mapTypes(change.counts, (_, type) => {
        const incoming = change.relations.filter(({ dst }) => dst === type);
        const rows = [...(stale[hop - 1][type] ?? NO_NODES)].filter((v) => !residualOf(type, v));
        return new Map(rows.map((v) => [v, this.meanOf(incoming, v, before)]));
      });
      const kept = this.kept(hop);
      rowsAfter.push((type, v) => residualOf(type, v) ?? patches[type].get(v) ?? kept(type, v));
    }
    return rowsAfter;
  }

  private meanOf(incoming: GrownRelation[], v: number, rowOf: RowOf): Float32Array {
    const sums = new Float32Array(this.residuals.width);
    let degree = 0;
    for (const relation of incoming) {
      for (const u of [...relation.storedSources(v), ...relation.addedSources(v)]) {
        const row = rowOf(relation.src, u);
        for (let c = 0; row && c < sums.length; c++) sums[c] += row[c];
        degree++;
      }
    }
    return sums.map((total) => (this.spreading.decay * total) / (degree || 1));
  }
}
