// Which nodes a question lets into its lists: `candidates`, less `exclude`, that pass `where`.

import type { AnswerOptions } from "../../../spec/prediction.js";
import { RowMasks } from "../../forecast/row-masks.js";
import type { NodeSet } from "../../graph/data.js";
import type { AskedGraph } from "../predictor.js";

export class PartnerFilter {
  private readonly masks: RowMasks;

  constructor(private readonly nodes: NodeSet) {
    this.masks = new RowMasks(nodes);
  }

  get bytes(): number {
    return this.masks.bytes;
  }

  /** As `ListRules.allowed`. An id that the graph lacks is skipped: a caller's catalogue may be newer than the dataset. */
  allowed({ candidates, exclude = [], where }: AnswerOptions, graph: AskedGraph): Uint8Array | undefined {
    const { name, count } = this.nodes;
    const { growth } = graph;
    const given = growth?.nodes[name];
    if (!candidates && exclude.length === 0 && !(where && given?.size)) return where && this.masks.maskOf(where);

    const ids = graph.ids(name);
    const rowsOf = (list: string[]): number[] => list.map((id) => ids.rowOf(id)).filter((row) => row >= 0);
    const allowed = new Uint8Array(growth?.counts[name] ?? count);
    if (!candidates && where) allowed.set(this.masks.maskOf(where));
    else if (!candidates) allowed.fill(1);
    const passes = this.masks.filterOf(where);
    for (const row of candidates ? rowsOf(candidates) : (given?.keys() ?? []))
      allowed[row] = Number(passes(row, given?.get(row)?.values));
    for (const row of rowsOf(exclude)) allowed[row] = 0;
    return allowed;
  }
}
