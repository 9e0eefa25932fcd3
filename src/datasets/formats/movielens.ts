// MovieLens as CSV: users rate movies, and movies have tags.
import fs from "node:fs";
import path from "node:path";
import type { ImportContext, InputFile } from "../context.js";
import { refusal } from "../refusals.js";
import type { TableFile } from "../tables/parts.js";
import { Table } from "../tables/table.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { importParts } from "./packed-tables.js";

/** Tags are typed freely, so those that differ only in case or outer spaces are one, which a movie has once. */
async function tagEdges({ scratch }: ImportContext, file: InputFile): Promise<TableFile> {
  const table = await Table.open(file);
  const [movie, tag] = ["movieId", "tag"].map((name) => table.names.indexOf(name));
  const refuse = (fault: { detail: string }): never => {
    throw refusal("malformed-table", { file: file.name, ...fault });
  };
  if (movie < 0 || tag < 0) refuse({ detail: 'It needs the columns "movieId" and "tag". Restore its header.' });
  const rows = new Set(["src,dst"]);
  await table.rows((row) => {
    const cells = [row.text(movie), row.text(tag).trim().toLowerCase()];
    if (cells[1]) rows.add(cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join());
  }, refuse);
  const pairs = path.join(scratch, "tags.csv");
  fs.writeFileSync(pairs, [...rows].join("\n"));
  return { name: file.name, path: pairs, part: "edges.movie.has_tag.tag" };
}

export const movieLens: Layout = (archive) => {
  const [ratings, movies, tags] = [/^ratings\.csv$/, /^movies\.csv$/, /^tags\.csv$/].map((name) =>
    archive.marker(name),
  );
  if (!ratings || !movies) return undefined;
  return async (context) => {
    warnOfUnread(context, archive, [ratings, movies, tags]);
    const options = {
      ...context.options,
      "nodes.movie": { id: "movieId", ...context.options["nodes.movie"] },
      "edges.user.rates.movie": { src: "userId", dst: "movieId", ...context.options["edges.user.rates.movie"] },
    };
    return importParts({ ...context, options }, [
      { ...movies, part: "nodes.movie" },
      { ...ratings, part: "edges.user.rates.movie" },
      ...(tags ? [await tagEdges(context, tags)] : []),
    ]);
  };
};
