import type { JSX } from "preact";
import type { Job } from "../../../spec/job-reply.js";
import { Card } from "../card.js";
import { Command } from "../command.js";
import { DownloadButton } from "../download-button.js";

const FORMATS = { csv: "CSV", parquet: "Parquet", jsonl: "JSON lines" };
type Format = keyof typeof FORMATS;

function formatsOf({ status, spec }: Job): Format[] {
  if (status !== "succeeded") return [];
  if (spec.type === "inference") return ["csv", "parquet", "jsonl"];
  return spec.type === "profile" && spec.dump ? ["jsonl"] : [];
}

/** A button for each format of a job's output. `stem` names the files. */
export function OutputDownloads({ job, stem }: { job: Job; stem: string }): JSX.Element | null {
  const formats = formatsOf(job);
  if (formats.length === 0) return null;
  const pathOf = (format: Format): string => `/v1/jobs/${job.id}/output?format=${format}`;
  return (
    <>
      <div class="row">
        {formats.map((format) => (
          <DownloadButton
            key={format}
            label={`Download ${FORMATS[format]}`}
            path={pathOf(format)}
            fileName={`${stem}.${format}`}
          />
        ))}
      </div>
      <Command calls={[{ method: "GET", path: pathOf(formats[0]) }]} />
    </>
  );
}

/** Nothing for a job without an output. */
export function Output({ job }: { job: Job }): JSX.Element | null {
  if (formatsOf(job).length === 0) return null;
  return (
    <Card title="Output">
      <OutputDownloads job={job} stem={`${job.id}-output`} />
    </Card>
  );
}
