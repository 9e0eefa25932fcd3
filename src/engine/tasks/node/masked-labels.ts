// Training targets as inputs (Shi et al., 2021). A step shows none of the nodes that it predicts, so no path leads from
// a target to its own output.

import type { Fetched } from "../../features/input.js";
import { fetchedRows } from "../../features/input.js";
import { onHost } from "../../graph/block.js";
import { encodeLabels, fetchedWithLabels, type Labels, labelWidth } from "../../network/label-input.js";
import { type Network, withLabels } from "../../network/network.js";
import { placesAmong } from "../../network/training-nodes.js";
import { keyOf, uniform } from "../../random.js";
import type { NodeTargets } from "../../targets/targets.js";
import { tensor } from "../../tensor/tensor.js";
import type { Batch, LabelPasses } from "../task.js";

/** Of the steps, these show no label, so that the model also works without. */
const BLANK_STEPS = 0.25;
/** The other steps hide up to this share of the training nodes outside the batch. */
const MOST_HIDDEN = 0.3;

/** The most training nodes that a batch may predict, so that others are left to show. */
export const mostPredicted = (trainCount: number): number => Math.ceil(trainCount / 2);

export class MaskedLabels implements LabelPasses {
  readonly labels: Labels;
  readonly network: Network;
  areRead = true;
  private readonly places: Int32Array;

  constructor(
    private readonly blank: Network,
    trainRows: Int32Array,
    targets: NodeTargets,
  ) {
    const { spec } = blank.description;
    const { nodeType } = spec.task;
    const outputs = targets.head.names.length;
    const values = encodeLabels(targets.loss(trainRows), outputs);
    this.labels = { nodeType, width: labelWidth(spec, outputs), rows: trainRows, values };
    this.places = placesAmong(trainRows, blank.graph.nodes[nodeType].sources);
    this.network = withLabels(blank, this.labels);
  }

  /** Every rank hides the whole batch, and the same others. */
  fetch({ items, whole = items, blocks }: Batch, step: number): Fetched {
    const { nodeType, width, rows: trainRows, values } = this.labels;
    const fetched = this.blank.input.fetch(blocks[0]);
    const key = keyOf(this.blank.description.spec.seed, "labels", step);
    if (uniform(key, 0) < BLANK_STEPS) return fetched;

    const hiddenShare = MOST_HIDDEN * uniform(key, 1);
    // As in dropout, what is shown is scaled up, since an answer reads them all.
    const scale = trainRows.length / ((trainRows.length - whole.length) * (1 - hiddenShare));
    const hiding = keyOf(key, "hidden");
    const predicted = new Set(whole);
    const { ids, sources } = blocks[0].nodes[nodeType];
    const rows = ids && onHost(ids);
    const shown = new Float32Array(sources * width);
    for (let i = 0; i < sources; i++) {
      const row = rows ? rows[i] : i;
      const place = this.places[row];
      if (place < 0 || uniform(hiding, row) < hiddenShare || predicted.has(row)) continue;
      for (let c = 0; c < width; c++) shown[i * width + c] = scale * values[place * width + c];
    }
    const table = tensor(shown, [sources, width]);
    return fetchedWithLabels(fetched, nodeType, {
      ...fetchedRows(nodeType, { table }),
      dispose: () => table.dispose(),
    });
  }

  dispose(): void {
    this.network.dispose();
  }
}
