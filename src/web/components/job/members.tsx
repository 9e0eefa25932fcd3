import type { JSX } from "preact";
import type { JobResult } from "../../../spec/job-result.js";
import { figure, scoreName } from "../../wording.js";
import { Card } from "../card.js";
import { Table } from "../table.js";

type Member = NonNullable<JobResult["members"]>[number];

export function Members({ members, metric }: { members: Member[]; metric: string }): JSX.Element {
  return (
    <Card title="Members" about="The model's answer is the mean of theirs.">
      <Table<Member>
        label="Members"
        rows={members}
        columns={[
          { title: "Model", cell: ({ spec }) => spec.model?.kind ?? "" },
          { title: "Seed", class: "number minor", cell: ({ spec }) => `${spec.seed}` },
          { title: "Epochs", class: "number minor", cell: ({ epochs }) => figure(epochs) },
          { title: `${scoreName(metric)} in validation`, class: "number", cell: ({ val }) => figure(val?.[metric]) },
        ]}
      />
    </Card>
  );
}
