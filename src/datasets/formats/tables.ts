// A graph given as an edges table and, optionally, a nodes table.
import {
  DEFAULT_NODE_TYPE,
  DEFAULT_RELATION,
  type ImportContext,
  type ImportedGraph,
  type InputFile,
} from "../context.js";
import { counted, refusal } from "../refusals.js";
import { StringTable, storeIds } from "../store/string-table.js";
import { readEdges } from "../tables/edges.js";
import { paddedIdWarnings } from "../tables/lookalikes.js";
import { type NodeColumns, readNodes } from "../tables/nodes.js";
import { Table } from "../tables/table.js";

export async function importTables(
  context: ImportContext,
  edgesFile: InputFile,
  nodesFile?: InputFile,
): Promise<ImportedGraph> {
  const { draft, warnings } = context;
  const ids = new StringTable();
  const edgesTable = await Table.open(edgesFile);
  const nodesTable = nodesFile && (await readNodes(context, await Table.open(nodesFile), ids));
  const listed = ids.count;
  const { file, edges, columns: edgeColumns } = await readEdges(context, edgesTable, ids, nodesFile?.name);
  if (ids.count === 0) {
    const detail = "There are no nodes. Add rows under the header.";
    throw refusal("empty-dataset", { file: (nodesFile ?? edgesFile).name, detail });
  }
  if (nodesFile && ids.count > listed) {
    warnings.push(`Created ${counted(ids.count - listed, "node")} that ${nodesFile.name} lacks, with blank columns.`);
  }
  warnings.push(...paddedIdWarnings(ids));

  const nodes = { name: DEFAULT_NODE_TYPE, count: ids.count };
  const columns: NodeColumns = nodesTable?.finish() ?? { stored: { numbers: [], categories: [] }, report: [] };
  const storedIds = storeIds(draft, ids);
  const relation = edges.finish(nodes, DEFAULT_RELATION, edgeColumns);
  return {
    graph: {
      nodeTypes: [{ ...nodes, ...columns.stored, split: columns.split?.codes, ids: storedIds }],
      relations: [relation.stored],
    },
    report: {
      nodeTypes: [{ ...nodes, label: columns.label, split: columns.split?.sizes, columns: columns.report }],
      relations: [relation.report],
      files: nodesTable ? [nodesTable.file, file] : [file],
    },
  };
}
