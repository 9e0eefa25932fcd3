import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Page } from "../../spec/list.js";
import { useResource } from "../use-resource.js";
import { Command } from "./command.js";
import { Pending, Problem } from "./notices.js";
import { type Column, Table } from "./table.js";

interface Props<Item> {
  label: string;
  path: string;
  columns: Column<Item>[];
  isChanging?(item: Item): boolean;
  empty: JSX.Element;
}

/** One of the API's lists, a page at a time. */
export function Listing<Item>({ label, path, columns, isChanging, empty }: Props<Item>): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const pagePath = cursors.length > 0 ? `${path}?cursor=${cursors.at(-1)}` : path;
  const page = useResource<Page<Item>>(pagePath, ({ items }) => items.some((item) => isChanging?.(item)));
  if (!page.value) return <Pending {...page} />;
  const { items, next } = page.value;
  if (items.length === 0 && cursors.length === 0) return empty;
  return (
    <section class="card">
      <Problem failure={page.failure} />
      <Table label={label} columns={columns} rows={items} />
      {(next || cursors.length > 0) && (
        <div class="row">
          <button type="button" disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
            Newer
          </button>
          <button type="button" disabled={!next} onClick={() => next && setCursors([...new Set([...cursors, next])])}>
            Older
          </button>
        </div>
      )}
      <Command calls={[{ method: "GET", path: pagePath }]} />
    </section>
  );
}
