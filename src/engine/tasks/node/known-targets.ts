// What a node model takes from its training nodes' targets when it answers, from its choice to the model's file.

import { packSpreading, spreadsResiduals, unpackSpreading } from "../../network/spreading.js";
import { packTrainingIds } from "../../network/training-nodes.js";
import { mergeFiles, type TensorFile } from "../../storage/safetensors.js";
import type { IdTable } from "../dataset.js";
import type { Choices, LabelledNodes, ScoreParts, Task } from "../task.js";
import { chooseSpreading, offsetsOf, repeatSpreading, type SpreadResiduals } from "./spreading.js";

const NO_SPREADING = { hops: 0, decay: 0, strength: 0 };

export class KnownTargets {
  private spread?: SpreadResiduals;
  private repeated?: Choices;

  constructor(
    private readonly nodes: LabelledNodes,
    private readonly ids: () => IdTable,
  ) {}

  /** Makes validation's choices, and calibrates the outputs that follow from them. A collective call. */
  settle(validate: Task["validate"], scoreParts: ScoreParts): void {
    const { network, board } = this.nodes;
    const { nodes, repeated } = this;
    if (repeated?.spreadResiduals) this.spread = repeatSpreading(nodes, scoreParts, repeated.spreadResiduals);
    else if (network.description.spec.task.spreadResiduals) this.spread = chooseSpreading(nodes, validate, scoreParts);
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
    return task.spreadResiduals ? { spreadResiduals: this.spread?.spreading ?? NO_SPREADING } : {};
  }

  /** Its part of the model's file. */
  pack(): TensorFile {
    if (!this.spread) return mergeFiles();
    const ids = this.ids();
    const trainingIds = packTrainingIds(Array.from(this.nodes.split.train, (row) => ids.idOf(row)));
    return mergeFiles(trainingIds, packSpreading(this.spread.spreading, this.spread.residuals));
  }
}
