import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Job } from "../../../spec/job-reply.js";
import type { Page } from "../../../spec/list.js";
import type { Model } from "../../../spec/model-reply.js";
import { useResource } from "../../use-resource.js";
import { versioned } from "../../wording.js";
import { ActionForm } from "../action-form.js";
import { CheckField } from "../fields.js";
import { useAnswerFields } from "./answer-fields.js";
import { NO_DATASET } from "./dataset-field.js";
import { questionsFor, type Task } from "./questions.js";
import { ScoringJob } from "./scoring-job.js";

/** Starts an inference job, and follows the model's latest. */
export function ScoreForm({ model, task, dataset }: { model: Model; task: Task; dataset?: string }): JSX.Element {
  const [[question]] = questionsFor(task);
  const { fields, options, labels } = useAnswerFields(model, question);
  const [explains, setExplains] = useState(false);
  const [started, setStarted] = useState<{ id?: string }>();
  const recent = useResource<Page<Job>>("/v1/jobs").value?.items;
  const latest = started ?? recent?.find(({ spec }) => spec.type === "inference" && spec.model === model.id);
  const json = { type: "inference", model: versioned(model), dataset, ...options, ...(explains && { explain: true }) };
  return (
    <>
      <ActionForm<Job>
        call={dataset || model.dataset ? { method: "POST", path: "/v1/jobs", json } : NO_DATASET}
        label="Score everything"
        busyLabel="Starting…"
        labels={{ ...labels, "/dataset": "Dataset" }}
        onSubmit={() => setStarted({})}
        onReply={setStarted}
      >
        {fields}
        <CheckField label="Add each answer's causes, which takes far longer" value={explains} onChange={setExplains} />
      </ActionForm>
      {latest?.id && <ScoringJob key={latest.id} id={latest.id} stem={`${model.name}-v${model.version}-predictions`} />}
    </>
  );
}
