import Type, { type Static, type TOptional, type TString } from "#typebox";
import { Closed } from "./schema.js";

const { Optional } = Type;
const string = { type: "string" };
const Column = (description: string): TOptional<TString> => Optional(Type.String({ minLength: 1, description }));

/** The name of a node type or a relation. */
const TYPE = "[^.@/\\x00-\\x1f]{1,128}";
export const TYPE_PATTERN = `^${TYPE}$`;
export const TYPED_NODES_PATTERN = `^nodes\\.${TYPE}$`;
export const TYPED_LABELS_PATTERN = `^labels\\.${TYPE}$`;
export const TYPED_EDGES_PATTERN = `^edges(\\.${TYPE}){3}$`;
export const LINKED_TABLE_PATTERN = `^tables\\.${TYPE}$`;
export const REMOVAL_PATTERN = `^remove(\\.${TYPE}){0,4}$`;

export type RemovalPart = "remove" | `remove.${string}`;
export type LinkedPart = "tables" | `tables.${string}`;
export type NodesPart = "nodes" | `nodes.${string}`;
export type LabelsPart = "labels" | `labels.${string}`;
export type EdgesPart = "edges" | `edges.${string}`;

export const isTypedPart = (part: string): boolean =>
  [TYPED_NODES_PATTERN, TYPED_EDGES_PATTERN, TYPED_LABELS_PATTERN].some((pattern) =>
    new RegExp(pattern, "u").test(part),
  );

export const isLinkedTable = (part: string): boolean => new RegExp(LINKED_TABLE_PATTERN, "u").test(part);

export const isRemoval = (part: string): part is RemovalPart => new RegExp(REMOVAL_PATTERN, "u").test(part);

const ColumnType = Type.Enum(["number", "category", "boolean", "date", "text", "vector"], string);
export type ColumnType = Static<typeof ColumnType>;

const valueColumns = {
  ignore: Optional(Type.Array(Type.String(), { description: "Columns to leave out" })),
  types: Optional(
    Type.Record(Type.String(), ColumnType, {
      description: "Types by column name: `number`, `category`, `boolean`, `date`, `text` or `vector`",
    }),
  ),
};

export const NodeRoles = Closed({
  id: Column("The column of node ids"),
  label: Column("The column that a job predicts unless it names another"),
  split: Column("The column that says train, val or test"),
  time: Column("The column that says when each node came to be, as numbers or dates"),
  ...valueColumns,
});
export type NodeRoles = Static<typeof NodeRoles>;

const LabelRoles = Closed({
  ...NodeRoles.properties,
  time: Column("The column of the examples' times, as numbers or dates. Without one, a node has one row"),
});

export const EdgeRoles = Closed({
  src: Column("The column of the ids that edges start from"),
  dst: Column("The column of the ids that edges point to"),
  relation: Column("The column that names each edge's relation. Each of its words becomes one"),
  time: Column("The column that says when each edge was made, as numbers or dates"),
  label: Column("The column that a job on these edges predicts unless it names another"),
  weight: Column("The numeric column that says how much each edge counts"),
  ...valueColumns,
});
export type EdgeRoles = Static<typeof EdgeRoles>;

const Encoding = Optional(
  Type.String({
    minLength: 1,
    maxLength: 40,
    description: "The encoding of text files without a byte order mark, such as `windows-1252`; by default `utf-8`",
  }),
);
const ColumnName = Type.String({ minLength: 1 });

export const TableRoles = Closed({
  id: Optional(
    Type.Union([ColumnName, Type.Array(ColumnName, { minItems: 1, uniqueItems: true }), Type.Null()], {
      description: "The key's column, or its columns; null for a table without a key",
    }),
  ),
  time: Optional(
    Type.Union([ColumnName, Type.Null()], {
      description: "The column that says when each row came to be; null if none does",
    }),
  ),
  inheritsTime: Optional(
    Type.Boolean({
      description: "With false, rows without a time column take no time from the rows that they refer to",
    }),
  ),
  references: Optional(
    Type.Record(Type.String(), Type.Union([ColumnName, Type.Null()]), {
      description:
        "By column, the table that it refers to, or null for none. Join several columns by `+`, in the order of that table's key",
    }),
  ),
  label: NodeRoles.properties.label,
  split: NodeRoles.properties.split,
  encoding: Encoding,
  ...valueColumns,
});
export type TableRoles = Static<typeof TableRoles>;

const PropertyRoles = Closed({
  smiles: Column("In a table sent as `molecules`, the column of SMILES"),
  id: Column("In a table sent as `molecules`, the column of ids. Without one, a molecule's id is its SMILES"),
  key: Column("The column of the properties table that holds molecules' titles, or a data item of the same name"),
  label: Column("The property that a job predicts unless it names another"),
  split: Column("The property that says train, val or test"),
  ...valueColumns,
});

export const DatasetOptions = Closed(
  {
    undirected: Optional(
      Type.Boolean({
        description:
          "Within one node type, store each edge both ways. A row and its mirror image are one edge if their columns agree",
      }),
    ),
    unknownNodes: Optional(
      Type.Enum(["reject", "drop", "create"], {
        ...string,
        description: "What to do with an edge or a label whose node is not in the nodes table; by default `reject`",
      }),
    ),
    duplicateEdges: Optional(
      Type.Enum(["keep", "merge"], {
        ...string,
        description:
          "`merge` stores a repeated edge once, with the sum of its weights and the other columns of its first row; by default `keep`",
      }),
    ),
    invalidRows: Optional(
      Type.Enum(["reject", "skip"], {
        ...string,
        description: "What to do with a row or a molecule that cannot be read; by default `reject`",
      }),
    ),
    blankCells: Optional(
      Type.Enum(["keep", "clear"], {
        ...string,
        description:
          "Whether a blank keeps or clears a stored cell; by default `keep`. Later uploads do not inherit it",
      }),
    ),
    unknownRemovals: Optional(
      Type.Enum(["reject", "skip"], {
        ...string,
        description: "What to do if a row to remove is not there; by default `reject`. Later uploads do not inherit it",
      }),
    ),
    batch: Type.Optional(
      Type.String({
        minLength: 1,
        maxLength: 100,
        description: "A name for these rows. A base that already has a batch of that name refuses them, with 409",
      }),
    ),
    unlink: Optional(
      Type.Array(Type.String(), {
        description:
          "The linked tables whose rows stay, with a blank reference, when this upload removes the row that they refer to",
      }),
    ),
    conformers: Optional(
      Type.Boolean({ description: "Make a 3D structure, with hydrogens, for each molecule that has none" }),
    ),
    encoding: Encoding,
    decimal: Optional(
      Type.Enum([".", ","], {
        ...string,
        description: "The decimal mark of columns that leave it open, as 1,234 does",
      }),
    ),
    dateOrder: Optional(
      Type.Enum(["day-first", "month-first"], {
        ...string,
        description: "How to read columns of dates that leave it open, as 01/02/2024 does",
      }),
    ),
    nodes: Optional(NodeRoles),
    edges: Optional(EdgeRoles),
    labels: Optional(LabelRoles),
    properties: Optional(PropertyRoles),
  },
  {
    title: "DatasetOptions",
    description:
      "A typed part's column roles go under its name, such as `nodes.user`; `nodes`, `edges` and `labels` are defaults",
    patternProperties: {
      [TYPED_NODES_PATTERN]: NodeRoles,
      [TYPED_EDGES_PATTERN]: EdgeRoles,
      [TYPED_LABELS_PATTERN]: LabelRoles,
      [LINKED_TABLE_PATTERN]: TableRoles,
    },
  },
);
export type DatasetOptions = Static<typeof DatasetOptions> & {
  [part: `nodes.${string}`]: NodeRoles | undefined;
  [part: `labels.${string}`]: NodeRoles | undefined;
  [part: `edges.${string}`]: EdgeRoles | undefined;
  [part: `tables.${string}`]: TableRoles | undefined;
};

/** Without the options that speak only of the upload that they came with. */
export function lastingOptions({
  blankCells,
  unknownRemovals,
  unlink,
  batch,
  ...lasting
}: DatasetOptions): DatasetOptions {
  return lasting;
}
