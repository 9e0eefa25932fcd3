import type { JSX } from "preact";
import type { Lineage } from "../../../spec/model-reply.js";
import { versioned } from "../../wording.js";

/** What is deleted is plain text. */
function Mention({
  section,
  of,
  text,
}: {
  section: string;
  of: NonNullable<Lineage["job"]>;
  text: string;
}): JSX.Element {
  return of.deleted ? <span>{text} (deleted)</span> : <a href={`#/${section}/${of.id}`}>{text}</a>;
}

/** Such as "Trained by a job on cora@2, which adds to cora@1." */
export function Origin({ lineage }: { lineage: Lineage }): JSX.Element {
  const { imported, datasets, job, from } = lineage;
  const [dataset, base] = datasets;
  return (
    <p class="quiet origin">
      {imported ? "Imported" : "Trained"}
      {job && (
        <>
          {" by "}
          <Mention section="jobs" of={job} text="a job" />
        </>
      )}
      {dataset && (
        <>
          {imported ? " for " : " on "}
          <Mention section="datasets" of={dataset} text={versioned(dataset)} />
        </>
      )}
      {base && (
        <>
          {", which adds to "}
          <Mention section="datasets" of={base} text={versioned(base)} />
        </>
      )}
      {from && (
        <>
          {", starting from the model "}
          <Mention section="models" of={from} text={versioned(from)} />
        </>
      )}
      .
    </p>
  );
}
