import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Dataset } from "../../spec/dataset-reply.js";
import type { DatasetReport } from "../../spec/report.js";
import { Card } from "../components/card.js";
import { Command } from "../components/command.js";
import { BaseLink } from "../components/dataset/base-link.js";
import { DataReport } from "../components/dataset/data-report.js";
import { ImportProgress } from "../components/dataset/import-progress.js";
import { DeleteButton } from "../components/delete-button.js";
import { Heading } from "../components/heading.js";
import { Pending, Warnings } from "../components/notices.js";
import { Problem } from "../components/problem.js";
import { TrainForm } from "../components/training/train-form.js";
import { UploadForm } from "../components/uploads/upload-form.js";
import { useResource } from "../use-resource.js";
import { sizeOf, versioned } from "../wording.js";

function Ready({ dataset, isAdding }: { dataset: Dataset; isAdding: boolean }): JSX.Element {
  const path = `/v1/datasets/${dataset.id}/report`;
  const report = useResource<DatasetReport>(path);
  if (!report.value) return <Pending {...report} />;
  if (isAdding) {
    const about = `They make a new version, and ${versioned(dataset)} stays as it is. A row whose id exists replaces the cells that it gives.`;
    return (
      <Card title="Rows to add" about={about}>
        <UploadForm base={versioned(dataset)} baseTables={report.value.tables?.map(({ name }) => name)} />
      </Card>
    );
  }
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
  const [isAdding, setIsAdding] = useState(false);
  if (!dataset) return <Pending failure={failure} />;
  const about = (
    <>
      {sizeOf(dataset)}
      {dataset.base && (dataset.counts ? " · based on " : "Based on ")}
      <BaseLink base={dataset.base} />
    </>
  );
  const path = `/v1/datasets/${dataset.id}`;
  return (
    <>
      <Heading title={versioned(dataset)} status={dataset.status} about={about}>
        <div class="row">
          {dataset.status === "failed" && (
            <a class="button" href={`#/datasets${dataset.base ? `/${dataset.base.id}` : ""}`}>
              Upload again
            </a>
          )}
          {dataset.status === "ready" && (
            <button type="button" aria-expanded={isAdding} onClick={() => setIsAdding(!isAdding)}>
              {isAdding ? "Back to the dataset" : "Add rows"}
            </button>
          )}
          <DeleteButton name={versioned(dataset)} path={path} onDeleted={() => location.replace("#/datasets")} />
        </div>
      </Heading>
      <Problem failure={failure ?? dataset.error} />
      <Warnings warnings={dataset.warnings} />
      {dataset.status === "importing" && <ImportProgress {...dataset} />}
      {dataset.status === "ready" && <Ready dataset={dataset} isAdding={isAdding} />}
      <Command
        calls={[
          { method: "GET", path },
          { method: "DELETE", path },
        ]}
      />
    </>
  );
}
