import type { JSX } from "preact";
import type { ProblemItem } from "../../spec/problem-reply.js";
import type { Failure } from "../server.js";
import type { Resource } from "../use-resource.js";

const placeOf = ({ pointer, file, line, column }: ProblemItem, labels: Record<string, string>): string =>
  [pointer && (labels[pointer] ?? pointer), file, line && `line ${line}`, column].filter(Boolean).join(", ");

export function Problem({
  failure,
  labels = {},
}: {
  failure?: Failure | null;
  labels?: Record<string, string>;
}): JSX.Element | null {
  if (!failure) return null;
  const others = (failure.errors ?? []).filter(({ detail }) => !failure.detail.includes(detail));
  return (
    <div class="notice problem" role="alert">
      <p>{failure.detail}</p>
      {others.length > 0 && (
        <ul>
          {others.map((item) => (
            <li key={item}>
              <b>{placeOf(item, labels)}</b> {item.detail}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <div class="notice warning" role="note">
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </div>
  );
}

/** Stands in for a resource that has not come. */
export function Pending({ failure }: Resource<unknown>): JSX.Element {
  return failure ? <Problem failure={failure} /> : <p class="quiet loading">Loading…</p>;
}
