import type { JSX } from "preact";
import type { Model } from "../../spec/model-reply.js";
import { Card } from "../components/card.js";
import { Empty } from "../components/empty.js";
import { Heading } from "../components/heading.js";
import { Listing } from "../components/listing.js";
import { ImportForm } from "../components/models/import-form.js";
import { moment, setUp, testScore, versioned } from "../wording.js";

export function ModelsPage(): JSX.Element {
  return (
    <>
      <Heading title="Models" about="Trained, and ready to predict." />
      <Listing<Model>
        label="Models"
        path="/v1/models"
        empty={<Empty title="No models yet">Each training job that succeeds leaves its model here.</Empty>}
        columns={[
          { title: "Model", cell: (model) => <a href={`#/models/${model.id}`}>{versioned(model)}</a> },
          { title: "Set-up", class: "minor", cell: ({ spec }) => setUp(spec) },
          { title: "Test score", cell: ({ spec, metrics }) => testScore(spec.task?.metric, metrics.test) },
          { title: "Aliases", class: "minor", cell: ({ aliases }) => aliases.join(", ") || "–" },
          { title: "Made", class: "minor", cell: ({ createdAt }) => moment(createdAt) },
        ]}
      />
      <Card title="Import a model">
        <ImportForm />
      </Card>
    </>
  );
}
