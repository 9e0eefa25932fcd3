import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Static } from "#typebox";
import type { Dataset } from "../../../spec/dataset-reply.js";
import type { Page } from "../../../spec/list.js";
import type { CatalogEntry } from "../../../spec/system-reply.js";
import type { Call } from "../../curl.js";
import { send } from "../../server.js";
import { useAction } from "../../use-action.js";
import { useResource } from "../../use-resource.js";
import { Command } from "../command.js";
import { Pending } from "../notices.js";
import { Problem } from "../problem.js";

type Entry = Static<typeof CatalogEntry>;

/** Without waiting: the dataset's own page shows the download. */
const importing = (source: string): Call => ({ method: "POST", path: "/v1/datasets?wait=0", json: { source } });

export function Catalog(): JSX.Element {
  const catalog = useResource<Page<Entry>>("/v1/catalog");
  const [pointedAt, setPointedAt] = useState<string>();
  const root = useRef<HTMLDivElement>(null);
  const { isBusy, failure, run } = useAction();
  if (!catalog.value) return <Pending {...catalog} />;
  const { items } = catalog.value;

  const add = (name: string): Promise<void> =>
    run(async () => {
      const { id } = await send<Dataset>(importing(name));
      // The user may have gone to another page meanwhile.
      if (root.current) location.assign(`#/datasets/${id}`);
    });
  const entries = (synthetic: boolean): JSX.Element => (
    <ul class="entries">
      {items
        .filter((entry) => entry.synthetic === synthetic)
        .map(({ name, task, description }) => (
          <li key={name}>
            <div>
              <b>{name}</b> <span class="status">{task.replace("-", " ")}</span>
              <small>{description}</small>
            </div>
            <button
              type="button"
              aria-label={`Add ${name}`}
              aria-disabled={isBusy}
              onFocus={() => setPointedAt(name)}
              onClick={() => add(name)}
            >
              Add
            </button>
          </li>
        ))}
    </ul>
  );
  return (
    <div ref={root} class="stack">
      {entries(true)}
      <details>
        <summary>Published datasets, which the server downloads</summary>
        {entries(false)}
      </details>
      <Problem failure={failure} />
      <Command calls={[importing(pointedAt ?? items[0].name)]} />
    </div>
  );
}
