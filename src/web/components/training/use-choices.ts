import { useEffect, useState } from "preact/hooks";
import type { Choices } from "../../../spec/choices-reply.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import { type Resource, useResource } from "../../use-resource.js";

const TYPING_PAUSE_MS = 150;

/** Only the fields that decide what else may be named are sent. An address is short, and may be logged. */
function choicesPath({ dataset, from, preset, task, split, model, sampler }: TrainRequest): string {
  const job = JSON.stringify({ from, preset, task, split, model, sampler });
  return `/v1/datasets/${encodeURIComponent(dataset)}/choices?job=${encodeURIComponent(job)}`;
}

/** What the server makes of the request. The last answer stays until there is a new one. */
export function useChoices(request: TrainRequest | Error): Resource<Choices> {
  const wanted = request instanceof Error ? undefined : choicesPath(request);
  const [path, setPath] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(setPath, TYPING_PAUSE_MS, wanted);
    return () => clearTimeout(timer);
  }, [wanted]);
  return useResource<Choices>(path);
}
