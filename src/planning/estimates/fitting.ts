import type { JobSpec } from "../../spec/job-spec.js";
import { estimateJob, type JobFacts } from "../estimate.js";

/** Advice should hold even where the estimate is somewhat low. */
const HEADROOM = 0.75;
const MOST_HALVINGS = 40;

const halved = (value: number, times: number): number => Math.max(1, Math.floor(value / 2 ** times));

/** The fewest halvings of batch and width with which a job fits `mostBytes`, as a sentence, if there are any. */
export function settingsThatFit(spec: JobSpec, facts: JobFacts, mostBytes: number): string | undefined {
  if (spec.type === "inference") return undefined;
  // A model that training starts from has its width already.
  const width = spec.type === "train" && !spec.from && "hidden" in spec.model ? spec.model.hidden : undefined;
  for (let halvings = 1; halvings <= MOST_HALVINGS; halvings++) {
    for (let ofWidth = 0; ofWidth <= (width ? halvings : 0); ofWidth++) {
      const [batchSize, hidden] = [halved(spec.sampler.batchSize, halvings - ofWidth), width && halved(width, ofWidth)];
      const model = spec.type === "train" && hidden ? { model: { ...spec.model, hidden } } : {};
      const smaller = { ...spec, ...model, sampler: { ...spec.sampler, batchSize } } as JobSpec;
      const bytes = estimateJob(smaller, facts).peakMemoryBytes;
      if (bytes > HEADROOM * mostBytes) continue;
      const changes = [
        ...(batchSize === spec.sampler.batchSize ? [] : [`sampler.batchSize ${batchSize}`]),
        ...(hidden === width ? [] : [`model.hidden ${hidden}`]),
      ];
      return `It fits with ${changes.join(" and ")}, at about ${Math.ceil(bytes / 2 ** 20)} MB a process.`;
    }
  }
  return undefined;
}
