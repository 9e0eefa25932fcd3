// A further process of a search, as the job's own sees it. It prepares the examples once, and runs a trial at a time.

import fs from "node:fs";
import path from "node:path";
import { readTensorFile, type TensorFile } from "../../engine/storage/safetensors.js";
import { now } from "../../engine/training/tallies.js";
import { diskFull } from "../../spec/disk-full.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem } from "../../spec/problem.js";
import { Child, compiled } from "../processes/child.js";
import type { ChildResult } from "../processes/messages.js";
import type { Hardware, RunContext } from "../runs/context.js";
import { failedTrial, type TrialOrder } from "./trial.js";

export interface TrialSetting extends Pick<RunContext, "datasetFolder" | "nodeTimes" | "scratchFolder"> {
  job: TrainSpec;
  backend: Hardware["name"];
  memoryBytes: number;
}

/** The trial's result is written to `file`. */
export interface TrialCommand {
  setting: TrialSetting;
  order: TrialOrder;
  file: string;
}

export class TrialProcess {
  isAlive = true;
  private readonly setting: TrialSetting;
  private readonly child: Child<TrialCommand, ChildResult<void>>;
  private answer?: (result: ChildResult<void>) => void;

  constructor(setting: TrialSetting) {
    this.setting = { ...setting, scratchFolder: fs.mkdtempSync(path.join(setting.scratchFolder, "trials-")) };
    const log = { warn: (_: object, text: string) => console.error(text) };
    // The worker waits until the job's standard error is closed, and so for this process too.
    const descriptors = { NODEWISE_JOB_STDERR: 2 };
    this.child = new Child(compiled("trial"), log, (result) => this.answer?.(result), { descriptors });
    void this.child.ended.then(() => {
      this.isAlive = false;
    });
  }

  /** The trial's file, or how the process ended without it. */
  async run(order: TrialOrder): Promise<TensorFile | string> {
    const { setting, child } = this;
    const began = now();
    const file = path.join(setting.scratchFolder, "trial.safetensors");
    const answered = new Promise<ChildResult<void>>((resolve) => {
      this.answer = resolve;
    });
    child.send({ setting, order, file });
    const result = await Promise.race([answered, child.ended]);
    if (typeof result === "string") return result;
    if (result.kind !== "failed") return readTensorFile(file);
    await this.close();
    if (result.error.code === diskFull().code) throw Problem.fromBody(result.error);
    return failedTrial(result.error, now() - began);
  }

  async close(): Promise<void> {
    this.isAlive = false;
    this.child.kill();
    await this.child.ended;
    fs.rmSync(this.setting.scratchFolder, { recursive: true, force: true });
  }
}
