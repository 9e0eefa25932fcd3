import type { DatasetOptions } from "../../spec/dataset-options.js";
import type { GrowthRules } from "../../spec/prediction.js";
import type { DatasetReport } from "../../spec/report.js";
import { linkedOptions } from "../linked/parts.js";
import { isTablePart } from "../tables/parts.js";
import { hasNodesTable, heritageOf } from "./base.js";

/** Columns that the upload read for a role or left out, so that a row may be sent as it would be uploaded. */
function unstoredColumns(options: DatasetOptions): string[] {
  const roles = Object.keys(options)
    .filter(isTablePart)
    .flatMap((part) => Object.values(options[part] ?? {}));
  const linked = linkedOptions(options).flatMap((part) => options[part as `tables.${string}`]?.ignore ?? []);
  return ["id", "split", ...linked, ...roles.flat().filter((name) => typeof name === "string")];
}

/** How rows that a prediction adds are read: as an upload with this dataset for its base would read them. */
export function growthRules(source: Parameters<typeof heritageOf>[0], report: DatasetReport): GrowthRules {
  const { options, parts } = heritageOf(source, report);
  return {
    undirected: options.undirected ?? report.relations.some(({ undirected }) => undirected),
    mergesDuplicates: options.duplicateEdges === "merge",
    dropsUnknown: options.unknownNodes === "drop",
    created: report.nodeTypes
      .map(({ name }) => name)
      .filter((type) => options.unknownNodes === "create" || !hasNodesTable(type, parts, report)),
    addedRelations: report.relations.flatMap(({ added }, r) => (added ? [r] : [])),
    ignored: unstoredColumns(options),
    ...(report.tables && { keys: Object.fromEntries(report.tables.map(({ name, id }) => [name, [id ?? []].flat()])) }),
  };
}
