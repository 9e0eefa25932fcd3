import type { JSX } from "preact";
import type { Dataset } from "../../spec/dataset-reply.js";
import { Card } from "../components/card.js";
import { BaseLink } from "../components/dataset/base-link.js";
import { Heading } from "../components/heading.js";
import { Listing } from "../components/listing.js";
import { Status } from "../components/status.js";
import { Catalog } from "../components/uploads/catalog.js";
import { UploadForm } from "../components/uploads/upload-form.js";
import { moment, sizeOf, versioned } from "../wording.js";

const WELCOME = (
  <ol class="steps">
    <li>
      <b>Add a dataset</b>
      <small>There is none yet. Drop your files below, or take a demo in one click.</small>
    </li>
    <li>
      <b>Train a model</b>
      <small>The defaults suit the data, and you watch the curves as it learns.</small>
    </li>
    <li>
      <b>Predict</b>
      <small>See whether it beats the baselines, then ask it about nodes, links or molecules.</small>
    </li>
  </ol>
);

export function DatasetsPage(): JSX.Element {
  return (
    <>
      <Heading title="Datasets" about="Tables, graphs and molecules to train on." />
      <Listing<Dataset>
        label="Datasets"
        path="/v1/datasets"
        search="search"
        isChanging={({ status }) => status === "importing"}
        empty={WELCOME}
        columns={[
          { title: "Dataset", cell: (dataset) => <a href={`#/datasets/${dataset.id}`}>{versioned(dataset)}</a> },
          { title: "Status", cell: ({ status }) => <Status status={status} /> },
          { title: "Size", cell: (dataset) => sizeOf(dataset) || "–" },
          { title: "Based on", cell: ({ base }) => (base ? <BaseLink base={base} /> : "–") },
          { title: "Added", class: "minor", cell: ({ createdAt }) => moment(createdAt) },
        ]}
      />
      <div class="halves">
        <Card title="Upload your data">
          <UploadForm />
        </Card>
        <Card title="Or try a demo">
          <Catalog />
        </Card>
      </div>
    </>
  );
}
