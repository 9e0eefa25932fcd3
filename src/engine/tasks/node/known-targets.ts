// What a node model takes from its training nodes' targets when it answers, from its choice to the model's file.

import { lowerIsBetter } from "../../../spec/metrics.js";
import { holdsLabels, packLabels } from "../../network/label-input.js";
import { packSpreading, spreadsResiduals, unpackSpreading } from "../../network/spreading.js";
import { packTrainingIds } from "../../network/training-nodes.js";
import { mergeFiles, type TensorFile } from "../../storage/safetensors.js";
import type { GraphWithIds } from "../dataset.js";
import type { Choices, LabelledNodes, ScoreParts, Task } from "../task.js";
import { packFingerprint } from "./fingerprint.js";
import type { MaskedLabels } from "./masked-labels.js";
import { chooseSpreading, offsetsOf, repeatSpreading, type SpreadResiduals } from "./spreading.js";

const NO_SPREADING = { hops: 0, decay: 0, strength: 0 };

/** Whether validation scores better with the labels than without. A tie goes to the loss, and then against them. */
function labelsHelp(labels: MaskedLabels, metric: string, validate: Task["validate"]): boolean {
  const [blank, labelled] = [false, true].map((areRead) => {
    labels.areRead = areRead;
    return validate();
  });
  if (!blank || !labelled) return true;
  const gain = (labelled[metric] - blank[metric]) * (lowerIsBetter(metric) ? -1 : 1);
  return (gain || blank.loss - labelled.loss) > 0;
}

export class KnownTargets {
  private spread?: SpreadResiduals;
  private repeated?: Choices;
  private trainingNodes?: TensorFile;

  constructor(
    private readonly nodes: LabelledNodes,
    private readonly dataset: GraphWithIds,
    private readonly masked?: MaskedLabels,
  ) {}

  /** Makes validation's choices, and calibrates the outputs that follow from them. A collective call. */
  settle(validate: Task["validate"], scoreParts: ScoreParts): void {
    const { network, board } = this.nodes;
    const { nodes, repeated, masked } = this;
    const { task } = network.description.spec;
    if (masked) masked.areRead = repeated?.readsLabels ?? labelsHelp(masked, task.metric, validate);
    if (repeated?.spreadResiduals) this.spread = repeatSpreading(nodes, scoreParts, repeated.spreadResiduals);
    else if (task.spreadResiduals) this.spread = chooseSpreading(nodes, validate, scoreParts);
    board.offsets = this.spread && offsetsOf(nodes, this.spread);
    board.calibrate(validate, network.params.readout);
    if (this.spread) this.spread.spreading.strength *= board.scale ?? 1;
  }

  /** Has `settle` make these choices again. */
  repeat(choices: Choices): void {
    this.repeated = choices;
  }

  /** In place of `settle`, from the file of a model of the same examples. */
  restore(file: TensorFile): void {
    if (this.masked) this.masked.areRead = holdsLabels(file);
    if (!spreadsResiduals(file)) return;
    const { network, split, targets, board } = this.nodes;
    const { nodeType } = network.description.spec.task;
    const width = targets.head.names.length;
    const [spreading, values] = unpackSpreading(file, split.train.length, width);
    this.spread = { spreading, residuals: { nodeType, width, rows: split.train, values } };
    board.offsets = offsetsOf(this.nodes, this.spread);
  }

  details(): Choices {
    const { task } = this.nodes.network.description.spec;
    return {
      ...(task.spreadResiduals && { spreadResiduals: this.spread?.spreading ?? NO_SPREADING }),
      ...(this.masked && { readsLabels: this.masked.areRead }),
    };
  }

  /** Its part of the model's file. A checkpoint's has the labels, as the validation of its epochs does. */
  pack(): TensorFile {
    const { spread, masked } = this;
    const parts = [
      ...(spread ? [packSpreading(spread.spreading, spread.residuals)] : []),
      ...(masked?.areRead ? [packLabels(masked.labels)] : []),
    ];
    if (parts.length === 0) return mergeFiles();
    this.trainingNodes ??= this.packTrainingNodes();
    return mergeFiles(this.trainingNodes, ...parts);
  }

  private packTrainingNodes(): TensorFile {
    const { network, split } = this.nodes;
    const { spec } = network.description;
    const ids = this.dataset.ids(spec.task.nodeType);
    return mergeFiles(
      packTrainingIds(Array.from(split.train, (row) => ids.idOf(row))),
      packFingerprint(this.dataset, spec, split.train),
    );
  }
}
