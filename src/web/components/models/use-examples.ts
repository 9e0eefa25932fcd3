import { useEffect, useState } from "preact/hooks";
import { firstLines } from "../../server.js";

const EXAMPLES = 3;

async function examplesFrom(job: string): Promise<string[][]> {
  const [header, ...lines] = (await firstLines(`/v1/jobs/${job}/split`))
    .filter((line) => !line.includes('"'))
    .map((line) => line.split(","));
  const heldOut = lines.filter((cells) => cells[header.indexOf("split")] === "test");
  const rows = (heldOut.length > 0 ? heldOut : lines).map((cells) => cells.slice(0, header[0] === "id" ? 1 : 2));
  return [...new Map(rows.map((row) => [row[0], row])).values()].slice(0, EXAMPLES);
}

/** A few rows of a job's split, as [id] or [src, dst]: held-out ones if its first lines have any. */
export function useExamples(job: string | undefined): string[][] {
  const [examples, setExamples] = useState<string[][]>([]);
  useEffect(() => {
    if (job) examplesFrom(job).then(setExamples, () => setExamples([]));
  }, [job]);
  return examples;
}
