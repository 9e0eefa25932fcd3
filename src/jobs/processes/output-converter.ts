import fs from "node:fs";
import path from "node:path";
import { Problem } from "../../spec/problem.js";
import { outputFile } from "../runs/context.js";
import { Child, type ChildLog } from "./child.js";
import type { ConvertAnswer, ConvertCommand } from "./messages.js";

interface Running {
  child: Child<ConvertCommand, ConvertAnswer>;
  /** By call. */
  waiting: Map<number, (answer: ConvertAnswer) => void>;
}

/** Has jobs' predictions converted to Parquet or npy. One child process does all that are under way, and then ends. */
export class OutputConverter {
  #running?: Running;
  #calls = 0;

  constructor(
    private readonly entry: URL,
    private readonly log: ChildLog,
  ) {}

  /** Resolves once `folder` has the file, or if the job has no predictions to make it from. */
  async ensure(folder: string, format: ConvertCommand["format"]): Promise<void> {
    const has = (file: string): boolean => fs.existsSync(path.join(folder, file));
    if (has(outputFile(format)) || !has(outputFile("jsonl"))) return;
    this.#running ??= this.#start();
    const { child, waiting } = this.#running;
    const call = this.#calls++;
    const answered = new Promise<ConvertAnswer>((resolve) => waiting.set(call, resolve));
    child.send({ call, folder, format });
    const answer = await Promise.race([answered, child.ended]);
    waiting.delete(call);
    if (waiting.size === 0) {
      this.#running = undefined;
      child.kill();
    }
    if (typeof answer === "string") throw new Error(`The process that converts outputs ${answer}.`);
    if (answer.kind !== "failed") return;
    // An unexpected error may name paths, so it is for the log and not for the reply.
    throw answer.error.code === "internal" ? new Error(answer.error.detail) : Problem.fromBody(answer.error);
  }

  #start(): Running {
    const waiting: Running["waiting"] = new Map();
    return { child: new Child(this.entry, this.log, (answer) => waiting.get(answer.call)?.(answer)), waiting };
  }
}
