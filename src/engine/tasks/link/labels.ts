// A table made for link prediction often lists pairs that are not links too, and labels them 0.
import { truthIn } from "../../../spec/cells.js";
import { unworkable } from "../../../spec/problem.js";
import type { RelationReport } from "../../../spec/report.js";

const LABEL_HEADER = /^(labels?|class|target|y|(edge|link)label|(is|has)?(link|linked|edge)|exists)$/;

function saysLinked(value: string): boolean | undefined {
  const number = Number(value);
  if (number === 1) return true;
  return number === 0 || number === -1 ? false : truthIn(value);
}

/** Refuses to take every row of a relation for a link where its label says that some are not. */
export function checkLinkLabels({ name, columns }: RelationReport): void {
  for (const { name: column, classes = [] } of columns) {
    if (!LABEL_HEADER.test(column.toLowerCase().replace(/[\s_.-]/g, ""))) continue;
    const negative = classes.find(({ value }) => saysLinked(value) === false);
    if (!negative || classes.length !== 2 || !classes.some(({ value }) => saysLinked(value))) continue;
    const detail =
      `The column "${column}" is ${negative.value} in ${negative.count} of the "${name}" edges, and they would count as ` +
      `links. Upload only the rows that are links, or set options.edges.relation to "${column}" and name their ` +
      `relation in task.relation. If every row is a link, put "${column}" in options.edges.ignore.`;
    throw unworkable("task-mismatch", "/task/relation", detail);
  }
}
