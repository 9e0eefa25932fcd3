import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Page } from "../../spec/list.js";
import { useResource } from "../use-resource.js";
import { Command } from "./command.js";
import { Pending } from "./notices.js";
import { Problem } from "./problem.js";
import { SearchBox } from "./search-box.js";
import { type Column, Table } from "./table.js";

const IDLE_MS = 4000;

interface Props<Item> {
  label: string;
  /** It may have a query. */
  path: string;
  columns: Column<Item>[];
  /** While an item is, the list is read more often. */
  isChanging?(item: Item): boolean;
  /** The query parameter that a search box sets. */
  search?: string;
  empty: JSX.Element;
}

function withQuery(path: string, parameters: Record<string, string | undefined>): string {
  const [route, query] = path.split("?");
  const all = new URLSearchParams(query);
  for (const [name, value] of Object.entries(parameters)) if (value) all.set(name, value);
  return all.size > 0 ? `${route}?${all}` : route;
}

/** One of the API's lists, a page at a time, kept up to date. */
export function Listing<Item extends { id: string }>(props: Props<Item>): JSX.Element {
  const { label, path, columns, isChanging, search, empty } = props;
  const [cursors, setCursors] = useState<string[]>([]);
  // Once there has been a search, its box stays, whatever the list holds.
  const [sought, setSought] = useState<string>();
  const pagePath = withQuery(path, { ...(search && { [search]: sought }), cursor: cursors.at(-1) });
  const page = useResource<Page<Item>>(pagePath, ({ items }) => items.some((item) => isChanging?.(item)), IDLE_MS);
  if (!page.value) return <Pending {...page} />;
  const { items, next } = page.value;
  if (items.length === 0 && cursors.length === 0 && sought === undefined && !page.failure) return empty;
  const noun = label.toLowerCase();
  function find(text: string): void {
    setSought(text);
    setCursors([]);
  }
  return (
    <section class="card">
      {search && <SearchBox label={`Search ${noun}`} onSearch={find} />}
      <Problem failure={page.failure} />
      {items.length > 0 ? (
        <Table label={label} columns={columns} rows={items} keyOf={({ id }) => id} />
      ) : (
        <p class="quiet">{sought ? `No ${noun} match "${sought}".` : `There are no ${noun} here.`}</p>
      )}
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
