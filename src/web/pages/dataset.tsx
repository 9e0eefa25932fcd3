import type { JSX } from "preact";
import type { Dataset } from "../../spec/dataset-reply.js";
import type { DatasetReport } from "../../spec/report.js";
import { Card } from "../components/card.js";
import { Command } from "../components/command.js";
import { DataReport } from "../components/data-report.js";
import { Heading } from "../components/heading.js";
import { Pending, Problem, Warnings } from "../components/notices.js";
import { TrainForm } from "../components/training/train-form.js";
import { useResource } from "../use-resource.js";
import { figure, sizeOf, versioned } from "../wording.js";

function importState({ progress, conformers }: Dataset): { text: string; share?: number } {
  if (conformers) {
    const { done, total } = conformers;
    return { text: `Making conformers: ${figure(done)} of ${figure(total)}`, share: done / total };
  }
  if (!progress) return { text: "Reading the data…" };
  const { file, bytes, totalBytes } = progress;
  return {
    text: `Downloading ${file}: ${figure(bytes / 1e6)} MB so far`,
    share: totalBytes ? bytes / totalBytes : undefined,
  };
}

function Importing(dataset: Dataset): JSX.Element {
  const { text, share } = importState(dataset);
  return (
    <section class="card">
      <p class="quiet">{text}</p>
      <progress aria-label="Import" value={share} />
    </section>
  );
}

function Ready({ dataset }: { dataset: Dataset }): JSX.Element {
  const path = `/v1/datasets/${dataset.id}/report`;
  const report = useResource<DatasetReport>(path);
  if (!report.value) return <Pending {...report} />;
  return (
    <div class="sided">
      <Card title="Train a model">
        <TrainForm dataset={versioned(dataset)} report={report.value} />
      </Card>
      <div class="stack">
        <DataReport report={report.value} />
        <Command calls={[{ method: "GET", path }]} />
      </div>
    </div>
  );
}

export function DatasetPage({ id }: { id: string }): JSX.Element {
  const { value: dataset, failure } = useResource<Dataset>(
    `/v1/datasets/${id}`,
    ({ status }) => status === "importing",
  );
  if (!dataset) return <Pending failure={failure} />;
  return (
    <>
      <Heading title={versioned(dataset)} status={dataset.status} about={sizeOf(dataset)}>
        {dataset.status === "failed" && (
          <a class="button" href="#/datasets">
            Upload again
          </a>
        )}
      </Heading>
      <Problem failure={failure ?? dataset.error} />
      <Warnings warnings={dataset.warnings} />
      {dataset.status === "importing" && <Importing {...dataset} />}
      {dataset.status === "ready" && <Ready dataset={dataset} />}
    </>
  );
}
