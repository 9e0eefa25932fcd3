// Keeps each part's latest scorer, for what a result tells beside the scores.
import type { SplitName } from "../../../spec/defaults/split.js";
import type { JobResult } from "../../../spec/job-result.js";
import { sigmoid } from "../../ops/scalar.js";
import type { Task } from "../task.js";
import type { Split } from "./split.js";
import type { NodeTargets, Scorer } from "./targets.js";

export class Scoreboard {
  private readonly latest: Partial<Record<SplitName, Scorer>> = {};
  /** The last part that has items. */
  private readonly reported: SplitName;

  constructor(
    private readonly targets: NodeTargets,
    private readonly split: Split,
  ) {
    this.reported = split.test.length > 0 ? "test" : split.val.length > 0 ? "val" : "train";
  }

  scorer(part: SplitName): Scorer {
    this.latest[part] = this.targets.scorer();
    return this.latest[part];
  }

  /** For a task. */
  get calibrate(): Task["calibrate"] {
    const { targets, latest } = this;
    return targets.calibrate && (() => latest.val && targets.calibrate?.(latest.val));
  }

  /** After the final scores. */
  details(): Pick<JobResult, "classes" | "confusion" | "scatter" | "threshold"> {
    const { head } = this.targets;
    const threshold = head.kind === "classes" && head.threshold;
    return {
      ...this.latest[this.reported]?.details?.(),
      ...(threshold && {
        threshold: { class: head.names[threshold.positive], probability: sigmoid(threshold.margin) },
      }),
    };
  }

  constantBaseline(): JobResult["baselines"] {
    const [scorer, outputs] = this.targets.constantScorer();
    for (const row of this.split[this.reported]) scorer.add(row, outputs);
    return { [this.targets.head.kind === "values" ? "mean" : "majority"]: scorer.scores() };
  }
}
