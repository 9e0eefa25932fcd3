// DGL's CSVDataset of one graph: meta.yaml names tables, which are then read as any others.
import Type from "#typebox";
import type { DatasetOptions, NodeRoles } from "../../spec/dataset-options.js";
import type { Archive } from "../archives/archive.js";
import { Maybe, readYaml } from "../arrays/yaml.js";
import {
  DEFAULT_NODE_TYPE,
  DEFAULT_RELATION,
  type ImportContext,
  type ImportedGraph,
  type InputFile,
} from "../context.js";
import { quoted, refusal } from "../refusals.js";
import type { TableFile } from "../tables/parts.js";
import { Table } from "../tables/table.js";
import type { Layout } from "./layout.js";
import { asPart, importParts } from "./packed-tables.js";

const Field = Maybe(Type.String());
const file = { file_name: Type.String(), graph_id_field: Field };
const Meta = Type.Object({
  node_data: Type.Array(Type.Object({ ...file, ntype: Field, node_id_field: Field })),
  edge_data: Type.Array(
    Type.Object({
      ...file,
      etype: Maybe(Type.Array(Type.String(), { minItems: 3, maxItems: 3 })),
      src_id_field: Field,
      dst_id_field: Field,
    }),
  ),
  graph_data: Maybe(Type.Object(file)),
});

const named = (type: string): string => (type === "_V" ? DEFAULT_NODE_TYPE : type === "_E" ? DEFAULT_RELATION : type);

/** The column of graph ids, to be ignored, if there is one. It must name a single graph. */
async function graphColumn(file: InputFile, column: string): Promise<string[]> {
  const table = await Table.open(file);
  const cell = table.names.indexOf(column);
  if (cell < 0) return [];
  let first: string | undefined;
  await table.rows((row) => {
    first ??= row.text(cell);
    if (row.text(cell) === first) return;
    const detail = `${quoted(column)} names several graphs, and a dataset is one. Keep the rows of one graph.`;
    throw refusal("invalid-metadata", { file: file.name, line: row.line, column, detail });
  });
  return [column];
}

async function importDglCsv(context: ImportContext, archive: Archive, metaFile: InputFile): Promise<ImportedGraph> {
  const meta = readYaml(metaFile, Meta, "DGL's CSVDataset");
  const tables = [
    ...meta.node_data.map((item) => ({
      item,
      kind: "nodes",
      names: item.ntype ? [item.ntype] : [],
      roles: { id: item.node_id_field ?? "node_id" },
    })),
    ...meta.edge_data.map((item) => ({
      item,
      kind: "edges",
      names: item.etype ?? [],
      roles: { src: item.src_id_field ?? "src_id", dst: item.dst_id_field ?? "dst_id" },
    })),
  ];
  const options: DatasetOptions = { ...context.options };
  const parts: TableFile[] = [];
  for (const { item, kind, names, roles } of tables) {
    const isPlain = names.every((name) => name === "_V" || name === "_E");
    const table = asPart(archive.beside(metaFile, item.file_name), kind, isPlain ? [] : names.map(named));
    const given: NodeRoles | undefined = options[table.part];
    const ignore = [...(given?.ignore ?? []), ...(await graphColumn(table, item.graph_id_field ?? "graph_id"))];
    Object.assign(options, { [table.part]: { ...roles, ...given, ...(ignore.length > 0 && { ignore }) } });
    parts.push(table);
  }
  if (meta.graph_data)
    context.warnings.push(`Left out ${quoted(meta.graph_data.file_name)}, which describes whole graphs.`);
  return importParts({ ...context, options }, parts);
}

export const dglCsv: Layout = (archive) => {
  const meta = archive.marker(/^meta\.yaml$/);
  return meta && ((context) => importDglCsv(context, archive, meta));
};
