import type { JobSpec } from "../../spec/job-spec.js";
import { estimateJob, type JobFacts } from "../estimate.js";

/** Advice should hold even where the estimate is somewhat low. */
const HEADROOM = 0.75;

const halved = (value: number, times: number): number => Math.max(1, Math.floor(value / 2 ** times));

/** The fewest halvings of batch and width with which a job fits `mostBytes`, as a sentence, if there are any. */
export function settingsThatFit(job: JobSpec, facts: JobFacts, mostBytes: number): string | undefined {
  if (job.type === "inference") return undefined;
  const spec = job;
  // A model that training starts from has its width already.
  const width = spec.type === "train" && !spec.from ? (spec.model.hidden as number | undefined) : undefined;

  function advice(ofBatch: number, ofWidth: number): string | undefined {
    const batchSize = halved(spec.sampler.batchSize, ofBatch);
    const hidden = width && halved(width, ofWidth);
    const model = spec.type === "train" && hidden ? { model: { ...spec.model, hidden } } : {};
    const smaller = { ...spec, ...model, sampler: { ...spec.sampler, batchSize } } as JobSpec;
    const bytes = estimateJob(smaller, facts).peakMemoryBytes;
    if (bytes > HEADROOM * mostBytes) return undefined;
    const changes = [
      ...(batchSize === spec.sampler.batchSize ? [] : [`sampler.batchSize ${batchSize}`]),
      ...(hidden === width ? [] : [`model.hidden ${hidden}`]),
    ];
    return `It fits with ${changes.join(" and ")}, at about ${Math.ceil(bytes / 2 ** 20)} MB a process.`;
  }

  // A narrower model needs no smaller batch than a wider one, so the search walks down one staircase.
  let best: { halvings: number; sentence: string } | undefined;
  let ofBatch = Math.floor(Math.log2(spec.sampler.batchSize));
  if (!advice(ofBatch, Math.floor(Math.log2(width ?? 1)))) return undefined;
  for (let ofWidth = 0; ofWidth <= Math.log2(width ?? 1) && ofBatch >= 0; ofWidth++) {
    for (; ofBatch >= 0; ofBatch--) {
      const sentence = advice(ofBatch, ofWidth);
      if (!sentence) break;
      if (ofBatch + ofWidth < (best?.halvings ?? Infinity)) best = { halvings: ofBatch + ofWidth, sentence };
    }
  }
  return best?.sentence;
}
