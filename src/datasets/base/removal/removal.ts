// Reads an upload's lists of rows to remove, and says what became of them.
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport, FileReport, RelationReport } from "../../../spec/report.js";
import type { ImportContext, ImportedGraph } from "../../context.js";
import { counted, listed, quoted } from "../../refusals.js";
import type { StoredColumns } from "../../store/manifest.js";
import { type OpenDataset, readStrings } from "../../store/open.js";
import { partOf } from "../../tables/parts.js";
import type { Base } from "../base.js";
import type { ListFile, RemovalContext } from "./list.js";
import { removeEdges, turnedWarnings } from "./listed-edges.js";
import { removeLabels, removeNodes } from "./listed-nodes.js";
import { References } from "./references.js";
import { Removed } from "./removed.js";

type Target = { nodes: string } | { labels: string } | { edges: RelationReport[] };

export interface Removal {
  removed: Removed;
  /** Adds the lists' reports and warnings to the new version's. */
  conclude(result: ImportedGraph): ImportedGraph;
}

/** By part, all that can be removed from a base. A type's own name wins over "nodes", "edges" and "labels". */
function targetsIn({ nodeTypes, relations, tables, molecules }: DatasetReport): Map<string, Target> {
  const targets = new Map<string, Target>();
  const given = relations.filter(({ added, reference }) => !added && !reference);
  const labelled = nodeTypes.length === 1 ? nodeTypes : nodeTypes.filter(({ labels }) => labels);
  if (nodeTypes.length === 1) {
    for (const part of [molecules ? "remove.molecules" : "remove.nodes", "remove"])
      targets.set(part, { nodes: nodeTypes[0].name });
  }
  if (given.length > 0 && given.every(({ src, dst }) => src === given[0].src && dst === given[0].dst))
    targets.set("remove.edges", { edges: given });
  if (labelled.length === 1 && !molecules) targets.set("remove.labels", { labels: labelled[0].name });
  for (const { name } of nodeTypes) targets.set(`remove.${name}`, { nodes: name });
  for (const relation of given) targets.set(`remove.${partOf(relation)}`, { edges: [relation] });
  for (const { name } of labelled) targets.set(`remove.labels.${name}`, { labels: name });
  for (const { name } of nodeTypes) targets.set(`remove.${tables ? "tables" : "nodes"}.${name}`, { nodes: name });
  return targets;
}

function summary({ report, removed }: RemovalContext): string {
  const counts = [
    ...report.nodeTypes.flatMap(({ name }) => [
      { count: removed.nodes(name).size, noun: "row", name },
      { count: removed.labels(name).size, noun: "label row", name },
    ]),
    ...report.relations.map((one) => ({ count: removed.edges(one).size, noun: "directed edge", name: one.name })),
  ];
  const items = counts
    .filter(({ count }) => count > 0)
    .map((one) => `${counted(one.count, one.noun)} of ${quoted(one.name)}`);
  return `Removed ${items.join(", ") || "no row"}.`;
}

function unlinkedWarnings({ report, removed }: RemovalContext): string[] {
  return (report.tables ?? []).flatMap(({ name: src, references, timeFrom }, t) =>
    Object.entries(references).flatMap(([name, dst]) => {
      const links = removed.links({ src, name, dst });
      if (links.size === 0) return [];
      const kept = removed.nodes(src).others(report.nodeTypes[t].count);
      const { length } = kept.filter((row) => links.has(row));
      const time = timeFrom?.includes(name) ? " They took their time through it, and may now count as earlier." : "";
      return length > 0 ? `Cleared ${quoted(name)} in ${counted(length, "row")} of ${quoted(src)}.${time}` : [];
    }),
  );
}

/** A column such as `referred_by` may hold ids without being a reference. Short ids and numbers match by chance. */
function mentionWarnings(context: RemovalContext, { danglingKeys }: References, { graph }: ImportedGraph): string[] {
  const { dataset, removed, report } = context;
  const types = report.nodeTypes.map(({ name }) => name).filter((type) => removed.nodes(type).size > 0);
  if (types.length + danglingKeys.size === 0) return [];
  const isRemovedId = (word: string): boolean =>
    word.length > 2 &&
    /\p{L}/u.test(word) &&
    (danglingKeys.has(word) || types.some((type) => removed.nodes(type).has(dataset.ids(type).rowOf(word))));
  const tables: (StoredColumns & { name: string })[] = [
    ...graph.nodeTypes,
    ...graph.nodeTypes.flatMap(({ name, labels }) => (labels ? { ...labels, name: `labels.${name}` } : [])),
    ...graph.relations,
  ];
  return tables.flatMap(({ name, categories }) => {
    const columns = categories.filter(({ values }) => readStrings(values).some(isRemovedId)).map((one) => one.name);
    if (columns.length === 0) return [];
    return `A removed id is still a value of ${listed(columns)} in ${quoted(name)}. Remove those rows, or clear those cells.`;
  });
}

function checkRowsLeft({ report, removed }: RemovalContext): void {
  const emptied = report.nodeTypes.filter(({ name, count }) => removed.nodes(name).size === count);
  // A linked table without rows is left out.
  if (emptied.length < (report.tables ? report.nodeTypes.length : 1)) return;
  const detail = `No row of ${quoted(emptied[0].name)} would be left. Upload the rest anew, and delete this dataset.`;
  throw unworkable("empty-dataset", "/remove", detail);
}

export async function readRemoval(
  { options, scratch, warnings }: ImportContext,
  { base, report, dataset }: { base: Base; report: DatasetReport; dataset: OpenDataset },
  lists: ListFile[],
): Promise<Removal> {
  const removed = new Removed();
  if (lists.length === 0 && options.blankCells !== "clear") return { removed, conclude: (result) => result };
  const context = { options, scratch, warnings, report, dataset, removed };
  const targets = targetsIn(report);
  const references = new References(context);
  const files: FileReport[] = [];
  const turned: Parameters<typeof turnedWarnings>[1] = [];
  for (const list of lists) {
    const target = targets.get(list.part);
    if (!target) {
      const detail = `"${list.part}" names no table of the base. Send it as one of ${listed([...targets.keys()])}.`;
      throw unworkable("invalid-parts", `/${list.part}`, detail);
    }
    if ("nodes" in target) files.push(await removeNodes(context, list, target.nodes, references));
    else if ("labels" in target) files.push(await removeLabels(context, list, target.labels));
    else {
      const edges = await removeEdges(context, list, target.edges);
      files.push(edges.report);
      turned.push(...edges.turned);
    }
  }
  checkRowsLeft(context);
  if (lists.length > 0)
    warnings.push(summary(context), ...unlinkedWarnings(context), ...turnedWarnings(context, turned));
  return {
    removed,
    conclude(result) {
      warnings.push(
        ...mentionWarnings(context, references, result),
        `${base.name}@${base.version} still holds what was removed, and so may earlier versions, their models and their ` +
          'jobs. GET /v1/datasets/{ref}/holders lists them, and "nodewise purge" deletes them.',
      );
      result.report.files.push(...files);
      return result;
    },
  };
}
