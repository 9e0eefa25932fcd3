import type { JSX } from "preact";
import type { Job } from "../../spec/job-reply.js";
import type { Lineage, Model } from "../../spec/model-reply.js";
import { Card } from "../components/card.js";
import { Command } from "../components/command.js";
import { Heading } from "../components/heading.js";
import { Results } from "../components/job/results.js";
import { Pending } from "../components/notices.js";
import { PredictForm } from "../components/predict-form.js";
import { useResource } from "../use-resource.js";
import { setUp, versioned } from "../wording.js";

export function ModelPage({ id }: { id: string }): JSX.Element {
  const path = `/v1/models/${id}`;
  const { value: model, failure } = useResource<Model>(path);
  // The baselines are the job's, which may have been deleted.
  const maker = useResource<Lineage>(model && `${path}/lineage`).value?.job;
  const jobId = maker && !maker.deleted ? maker.id : undefined;
  const job = useResource<Job>(jobId && `/v1/jobs/${jobId}`).value;
  if (!model) return <Pending failure={failure} />;
  return (
    <>
      <Heading title={versioned(model)} about={setUp(model.spec)}>
        {jobId && (
          <a class="button" href={`#/jobs/${jobId}`}>
            See its training
          </a>
        )}
      </Heading>
      <Card title="Try a prediction">
        <PredictForm model={model} job={jobId} />
      </Card>
      <Results {...job?.result} metrics={model.metrics} metric={model.spec.task?.metric} />
      <Command calls={[path, ...(jobId ? [`/v1/jobs/${jobId}`] : [])].map((read) => ({ method: "GET", path: read }))} />
    </>
  );
}
