import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Job } from "../../spec/job-reply.js";
import type { Kinds } from "../../spec/kinds-reply.js";
import type { Lineage, Model } from "../../spec/model-reply.js";
import { Card } from "../components/card.js";
import { Command } from "../components/command.js";
import { Heading } from "../components/heading.js";
import { Results } from "../components/job/results.js";
import { Aliases } from "../components/models/aliases.js";
import { DatasetField } from "../components/models/dataset-field.js";
import { ModelFiles } from "../components/models/model-files.js";
import { Origin } from "../components/models/origin.js";
import { PredictForm } from "../components/models/predict-form.js";
import { ScoreForm } from "../components/models/score-form.js";
import { Pending } from "../components/notices.js";
import { Problem } from "../components/problem.js";
import "../styles/models.css";
import { useResource } from "../use-resource.js";
import { setUp, versioned } from "../wording.js";

export function ModelPage({ id }: { id: string }): JSX.Element {
  const path = `/v1/models/${id}`;
  const { value: model, failure, reload } = useResource<Model>(path);
  const lineage = useResource<Lineage>(model && `${path}/lineage`).value;
  // The baselines are the job's, which may have been deleted.
  const jobId = lineage?.job?.deleted === false ? lineage.job.id : undefined;
  const job = useResource<Job>(jobId && `/v1/jobs/${jobId}`).value;
  const task = useResource<Kinds>("/v1/kinds").value?.tasks.find(({ name }) => name === model?.spec.task?.kind);
  const [chosen, setChosen] = useState("");
  if (!model) return <Pending failure={failure} />;
  const dataset = chosen || undefined;
  return (
    <>
      <Heading title={versioned(model)} about={setUp(model.spec)}>
        {jobId && (
          <a class="button" href={`#/jobs/${jobId}`}>
            See its training
          </a>
        )}
      </Heading>
      <Problem failure={failure} />
      {lineage && <Origin lineage={lineage} />}
      {task && lineage && (
        <div class="scored-dataset">
          <DatasetField
            hint="What the predictions below read. A later version has newer rows"
            kind={task.data}
            usual={lineage.datasets[0]}
            value={chosen}
            onChange={setChosen}
          />
        </div>
      )}
      <Card title="Try a prediction">
        {task && <PredictForm model={model} task={task} dataset={dataset} job={jobId} />}
      </Card>
      <div class="halves">
        <Card title="Score into a file" about="A job answers for the whole dataset. You may leave while it runs.">
          {task && <ScoreForm model={model} task={task} dataset={dataset} />}
        </Card>
        <div class="stack">
          <Aliases model={model} onChange={reload} />
          <ModelFiles model={model} />
        </div>
      </div>
      <Results {...job?.result} metrics={model.metrics} metric={model.spec.task?.metric} />
      <Command calls={[path, ...(jobId ? [`/v1/jobs/${jobId}`] : [])].map((read) => ({ method: "GET", path: read }))} />
    </>
  );
}
