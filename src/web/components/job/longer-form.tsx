import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { hasSeveralRuns } from "../../../spec/defaults/runs.js";
import type { Job } from "../../../spec/job-reply.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import type { Call } from "../../curl.js";
import { trainingOf } from "../../wording.js";
import { ActionForm } from "../action-form.js";
import { Card } from "../card.js";
import { TextField } from "../fields.js";

const LIMITS = {
  epochs: { label: "Most epochs", kind: "count", hint: undefined },
  steps: { label: "Most steps", kind: "count", hint: undefined },
  seconds: { label: "Most seconds", kind: undefined, hint: undefined },
  patience: { label: "Patience", kind: "count", hint: "Epochs without a gain. Leave it empty for no limit." },
  target: { label: "Target score", kind: undefined, hint: "It stops once the validation score is this good." },
} as const;
type Limit = keyof typeof LIMITS;
const NAMES = Object.keys(LIMITS) as Limit[];
const LABELS = Object.fromEntries(NAMES.map((name) => [`/stop/${name}`, LIMITS[name].label]));

export const canTrainLonger = ({ type, status, checkpoint, spec }: Job): boolean =>
  type === "train" && status === "succeeded" && checkpoint !== null && !hasSeveralRuns(spec as TrainSpec);

/** The job's limits, with the one that stopped it doubled. A score cannot be doubled. */
function suggestedLimits(job: Job): [Limit, string][] {
  return NAMES.flatMap((name): [Limit, string][] => {
    const limit = trainingOf(job)?.stop?.[name];
    if (typeof limit !== "number") return [];
    return [[name, String(name === job.result?.stopReason && name !== "target" ? 2 * limit : limit)]];
  });
}

function callFor({ id }: Job, limits: [Limit, string][]): Call | Error {
  const stop: Partial<Record<Limit, number | null>> = {};
  for (const [name, text] of limits) {
    if (!Number.isFinite(Number(text))) return new Error(`"${LIMITS[name].label}" must be a number, not "${text}".`);
    if (text.trim()) stop[name] = Number(text);
    else if (name === "patience") stop[name] = null;
  }
  return { method: "POST", path: `/v1/jobs/${id}/resume`, json: { stop } };
}

export function LongerForm({ job }: { job: Job }): JSX.Element {
  const [limits, setLimits] = useState(() => suggestedLimits(job));
  return (
    <Card
      title="Train longer"
      about="A new job goes on from this one's last step. Its limits count from the very start."
    >
      <ActionForm<Job>
        call={callFor(job, limits)}
        label="Start the longer job"
        busyLabel="Starting…"
        labels={LABELS}
        onReply={({ id }) => location.assign(`#/jobs/${id}`)}
      >
        <div class="fields">
          {limits.map(([name, text], place) => (
            <TextField
              key={name}
              {...LIMITS[name]}
              value={text}
              onChange={(typed) => setLimits(limits.with(place, [name, typed]))}
            />
          ))}
        </div>
      </ActionForm>
    </Card>
  );
}
