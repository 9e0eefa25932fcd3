import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import { jobName, jobTag, versioned } from "../../wording.js";
import { Card } from "../card.js";
import { Table } from "../table.js";
import "../../styles/jobs.css";

/** Each value as text, under a path such as `model.hidden`. A list is one value. */
function flatten(value: unknown, path: string[] = []): [string, string][] {
  if (value === null || typeof value !== "object" || Array.isArray(value))
    return [[path.join("."), typeof value === "string" ? value : JSON.stringify(value)]];
  return Object.entries(value).flatMap(([field, inner]) => flatten(inner, [...path, field]));
}

const settingsOf = ({ spec, dataset }: Job): Map<string, string> =>
  new Map(flatten({ ...spec, dataset: dataset ? versioned(dataset) : spec.dataset }));

export function Differences({ jobs }: { jobs: Job[] }): JSX.Element {
  const settings = jobs.map(settingsOf);
  const paths = [...new Set(settings.flatMap((one) => [...one.keys()]))];
  const differing = paths.filter((path) => settings.some((one) => one.get(path) !== settings[0].get(path)));
  return (
    <Card title="Settings that differ">
      {differing.length === 0 ? (
        <p class="quiet">These jobs have the same settings.</p>
      ) : (
        <Table<string>
          folds
          label="Settings that differ"
          rows={differing}
          columns={[
            { title: "Setting", cell: (path) => <div class="setting">{path}</div> },
            ...jobs.map((job, place) => ({
              title: `${jobName(job)} ${jobTag(job)}`,
              cell: (path: string) => <div class="setting">{settings[place].get(path) ?? "–"}</div>,
            })),
          ]}
        />
      )}
    </Card>
  );
}
