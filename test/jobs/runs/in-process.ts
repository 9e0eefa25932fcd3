// Runs jobs in the test's own process, recording what a worker would be told.
import fs from "node:fs";
import path from "node:path";
import { loadAddon } from "../../../src/engine/native/addon.js";
import type { RunContext } from "../../../src/jobs/runs/context.js";
import { runJob } from "../../../src/jobs/runs/run.js";
import { resolveSearchSpec } from "../../../src/planning/search/resolve.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { CheckpointInfo, Progress, RunEvent } from "../../../src/spec/job-result.js";
import type { JobSpec, TrainSpec } from "../../../src/spec/job-spec.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";

const HOST_BACKEND = loadAddon() ? "cpu" : "js";

export interface RunOptions
  extends Pick<RunContext, "modelFile" | "trainedFolder" | "compared" | "checkpointFile" | "share"> {
  cancelAfterTrials?: number;
  cancelAfterStep?: number;
}

export function start(
  spec: JobSpec,
  dataset: Imported,
  { cancelAfterStep, cancelAfterTrials, ...files }: RunOptions = {},
) {
  const controller = new AbortController();
  const events: RunEvent[] = [];
  const progress: Progress[] = [];
  const checkpoints: (CheckpointInfo & { file: string })[] = [];
  /** In order, without repeats. */
  const states: ("unsaved" | "saved")[] = [];
  const outputFolder = newFolder();
  if (cancelAfterStep === 0) controller.abort(new Error("cancelled"));
  const outcome = runJob(spec, {
    ...files,
    hardware: { name: spec.runtime.backend === "auto" ? HOST_BACKEND : spec.runtime.backend },
    datasetFolder: dataset.folder,
    report: dataset.report,
    outputFolder,
    scratchFolder: newFolder(),
    signal: controller.signal,
    emit(event) {
      events.push(event);
      if (event.type === "trial" && events.filter(({ type }) => type === "trial").length === cancelAfterTrials)
        controller.abort(new Error("cancelled"));
    },
    progress(now) {
      progress.push(now);
      if (now.step === cancelAfterStep) controller.abort(new Error("cancelled"));
    },
    markUnsaved: () => void (states.at(-1) === "unsaved" || states.push("unsaved")),
    async recordCheckpoint(file, info) {
      checkpoints.push({ ...info, file });
      states.push("saved");
    },
  });
  return {
    outcome,
    events,
    progress,
    checkpoints,
    states,
    outputFolder,
    linesOf: (name: string) => fs.readFileSync(path.join(outputFolder, name), "utf8").trimEnd().split("\n"),
    epochs: () => events.flatMap((event) => (event.type === "epoch" ? [event] : [])),
  };
}

export function specOf({ report }: Imported, request: Partial<TrainRequest> = {}): TrainSpec {
  const full = { dataset: "d", seed: 1, baselines: false, model: { hidden: 16 }, stop: { epochs: 3 }, ...request };
  return (request.search ? resolveSearchSpec : resolveTrainSpec)(full, { id: "ds_1", name: "d", report }).spec;
}

export async function trained(dataset: Imported, request?: Partial<TrainRequest>, options?: RunOptions) {
  const spec = specOf(dataset, request);
  const run = start(spec, dataset, options);
  const { result, model } = await run.outcome;
  return { ...run, spec, result, modelFile: model?.file ?? "", classes: model?.classes };
}

export const COMMUNITY_NODES = 150;
export const labelOf = (id: string): string => `c${Number(id.slice(1)) % 3}`;

/** Three classes, whose nodes link mostly to their own kind and whose features are a noisy hint. */
export function communities(columns = ["id", "label", "x", "y", "z", "amount"]): Promise<Imported> {
  const draws = new Draws(5);
  const [nodes, edges] = [[columns.join()], ["src,dst"]];
  for (let v = 0; v < COMMUNITY_NODES; v++) {
    const [x, y, z, noise] = draws.floats(4).map((value, c) => value + 0.7 * Number(c === v % 3));
    const cells: Record<string, unknown> = { id: `n${v}`, label: labelOf(`n${v}`), x, y, z, amount: 500 + 100 * noise };
    nodes.push(columns.map((name) => cells[name]).join());
    for (const u of draws.integers(6, COMMUNITY_NODES / 3)) edges.push(`n${3 * u + (v % 3)},n${v}`);
    edges.push(`n${draws.integers(1, COMMUNITY_NODES)},n${v}`);
  }
  return imported({ nodes: nodes.join("\n"), edges: edges.join("\n") });
}

export const fileBits = (file: string): string => fs.readFileSync(file, "base64");
