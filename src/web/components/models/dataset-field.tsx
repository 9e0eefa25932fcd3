import type { JSX } from "preact";
import type { Dataset } from "../../../spec/dataset-reply.js";
import type { Page } from "../../../spec/list.js";
import { useResource } from "../../use-resource.js";
import { versioned } from "../../wording.js";
import { ChoiceField } from "../fields.js";

export const NO_DATASET = new Error('This model was imported without a dataset. Choose one under "Dataset".');

interface Props {
  /** An id, or "" for the first choice. */
  value: string;
  onChange(id: string): void;
  hint: string;
  /** Only datasets of this kind are offered. */
  kind?: string;
  /** What "" stands for, if any dataset. */
  usual?: Pick<Dataset, "id" | "name" | "version">;
}

export function DatasetField({ kind, usual, ...field }: Props): JSX.Element {
  const all = useResource<Page<Dataset>>("/v1/datasets?limit=1000").value?.items ?? [];
  const offered = all.filter((one) => one.status === "ready" && (!kind || one.kind === kind) && one.id !== usual?.id);
  const versions = offered.filter(({ name }) => name === usual?.name);
  const others = offered.filter(({ name }) => name !== usual?.name);
  return (
    <ChoiceField
      {...field}
      label="Dataset"
      choices={[
        ["", usual ? `${versioned(usual)} (the model's)` : "None"],
        ...[...versions, ...others].map((dataset): [string, string] => [dataset.id, versioned(dataset)]),
      ]}
    />
  );
}
