import Type, { type Static } from "#typebox";
import { Nullable } from "./schema.js";

export const ColumnReport = Type.Object({
  name: Type.String(),
  type: Type.Enum(["number", "vector", "category", "boolean", "date", "text"], { type: "string" }),
  width: Type.Integer({ description: "Values in a cell: 1 unless a vector" }),
  missing: Type.Integer({ description: "Rows left blank" }),
  distinct: Type.Optional(
    Type.Integer({
      description:
        "The number of values of a category, of whole numbers if they are at most 100, or of dates if they are all one",
    }),
  ),
  numbers: Type.Optional(
    Type.Enum(["binary", "integers", "fractions"], {
      type: "string",
      description: "Where every cell is a number or missing: all are 0 or 1, all are whole, or not all are",
    }),
  ),
  amounts: Type.Optional(
    Type.Object(
      {
        zeros: Type.Number({ description: "The share of the values that are 0" }),
        variation: Type.Number({ description: "Their standard deviation over their mean" }),
      },
      { description: "Of a column of single numbers, none of them negative and not all 0" },
    ),
  ),
  bounds: Type.Optional(
    Type.Object(
      { above: Type.Integer(), below: Type.Integer() },
      { description: "Of a molecules' property: its cells such as `>10000`, and such as `<0.5`" },
    ),
  ),
  percentiles: Type.Optional(
    Type.Object(
      { p5: Type.Number(), p50: Type.Number(), p95: Type.Number() },
      {
        description:
          "Of the positive values, less the bounds, of a molecules' property that has no negative value but a code",
      },
    ),
  ),
  classes: Type.Optional(
    Type.Array(Type.Object({ value: Type.String(), count: Type.Integer() }), {
      description: "Of a column with at most 100 distinct words or whole numbers: each one's rows, commonest first",
    }),
  ),
  useless: Type.Optional(
    Type.Enum(["empty", "constant", "id-like"], {
      type: "string",
      description: "Why it is no feature unless a job names it",
    }),
  ),
  labels: Type.Optional(Type.Integer({ description: "Of a category with cells such as `a|b`: its number of labels" })),
  linked: Type.Optional(
    Type.Integer({ description: "Of a column of times, of nodes or labels: the rows whose node has an edge by then" }),
  ),
  likeness: Type.Optional(
    Type.Object(
      {
        value: Type.Number({ description: "1 if they are always alike, 0 if as by chance, and negative if unlike" }),
        pairs: Type.Integer({ description: "The pairs of neighbours that were compared" }),
      },
      { description: "Of a node column that could be a target: how alike neighbours' values are" },
    ),
  ),
});
export type ColumnReport = Static<typeof ColumnReport>;

export const LabelsReport = Type.Object(
  {
    count: Type.Integer(),
    label: Type.Optional(Type.String({ description: "The column that a job predicts unless it names another" })),
    time: Type.String({ description: "The column of the examples' times" }),
    split: Type.Optional(Type.Object({ train: Type.Integer(), val: Type.Integer(), test: Type.Integer() })),
    columns: Type.Array(ColumnReport),
  },
  { description: "The type's table of timed examples, in which a node may have many rows" },
);

const PeriodReport = Type.Object(
  {
    earliest: Type.Number(),
    latest: Type.Number(),
    span: Type.Number({ description: "About how long the rows go on for, stray dates aside" }),
  },
  { description: "Of the `time` column. Dates are seconds since 1970" },
);
export type PeriodReport = Static<typeof PeriodReport>;

export const NodeTypeReport = Type.Object({
  name: Type.String(),
  count: Type.Integer(),
  label: Type.Optional(Type.String({ description: "The column that a job predicts unless it names another" })),
  time: Type.Optional(Type.String({ description: "The column that a time split reads unless it names another" })),
  period: Type.Optional(PeriodReport),
  isolated: Type.Optional(Type.Integer({ description: "Nodes without an edge" })),
  split: Type.Optional(Type.Object({ train: Type.Integer(), val: Type.Integer(), test: Type.Integer() })),
  columns: Type.Array(ColumnReport, { description: "In the file's order, less id and split" }),
  labels: Type.Optional(LabelsReport),
});
export type NodeTypeReport = Static<typeof NodeTypeReport>;

export const RelationReport = Type.Object({
  src: Type.String(),
  name: Type.String(),
  dst: Type.String(),
  count: Type.Integer({ description: "Directed edges, as stored" }),
  repeats: Type.Optional(Type.Integer({ description: "Those of them that repeat another's two ends" })),
  recurring: Type.Optional(
    Type.Integer({
      description: "Where there are times and repeats: those that repeat an earlier edge at a later time",
    }),
  ),
  reverse: Type.Optional(
    Type.String({ description: "The relation that holds the same pairs, turned round: this one, if it is symmetric" }),
  ),
  mutual: Type.Optional(
    Type.Integer({ description: "Within one type: the edges whose pair also occurs turned round" }),
  ),
  ordered: Type.Optional(
    Type.Boolean({ description: "Within one type: the smaller id always comes first, or always last" }),
  ),
  label: Type.Optional(
    Type.String({ description: "The column that a job on these edges predicts unless it names another" }),
  ),
  reference: Type.Optional(
    Type.Boolean({ description: "It is a linked table's foreign key, from each row to the row that it refers to" }),
  ),
  undirected: Type.Optional(Type.Boolean({ description: "Each row was stored both ways" })),
  added: Type.Optional(Type.Boolean({ description: "It was not uploaded, but made as the reverse of one that was" })),
  time: Type.Optional(Type.String({ description: "The column that a time split reads unless it names another" })),
  period: Type.Optional(PeriodReport),
  weight: Type.Optional(Type.String({ description: "The numeric column that says how much each edge counts" })),
  inDegree: Type.Object({ min: Type.Integer(), median: Type.Number(), mean: Type.Number(), max: Type.Integer() }),
  columns: Type.Array(ColumnReport),
});
export type RelationReport = Static<typeof RelationReport>;

export const FileReport = Type.Object({
  file: Type.String(),
  read: Type.Integer({ description: "Rows read: kept plus skipped" }),
  kept: Type.Integer(),
  skipped: Type.Integer(),
  passedLines: Type.Optional(Type.Integer({ description: "Titles and comments, which are not rows" })),
  guessed: Type.Optional(
    Type.Record(Type.String(), Type.String(), { description: "By role, the columns that the options did not name" }),
  ),
  encoding: Type.Optional(Type.String({ description: "Of text that is not UTF-8" })),
});
export type FileReport = Static<typeof FileReport>;

export const TableReport = Type.Object({
  name: Type.String({ description: "Also that of its node type" }),
  id: Type.Union([Type.String(), Type.Array(Type.String()), Type.Null()], {
    description: "The key's column, or its columns. Without a key, rows are numbered from 0",
  }),
  time: Nullable(Type.String({ description: "The column that says when each row came to be" })),
  inheritsTime: Type.Optional(
    Type.Boolean({ description: "`time` was not uploaded: each row took the latest among the rows that it refers to" }),
  ),
  timeFrom: Type.Optional(Type.Array(Type.String(), { description: "The references through which it inherits" })),
  references: Type.Record(Type.String(), Type.String(), {
    description: "By column, the table that it refers to. Several columns are joined by `+`",
  }),
  dangling: Type.Optional(
    Type.Record(Type.String(), Type.Integer(), { description: "By reference, the rows that name no row of its table" }),
  ),
});
export type TableReport = Static<typeof TableReport>;

export const MoleculesReport = Type.Object({
  atoms: Type.Integer(),
  bonds: Type.Integer(),
  mostAtoms: Type.Integer({ description: "In one molecule" }),
  elements: Type.Array(Type.String(), { description: "The symbols that occur, by atomic number" }),
  inferredBonds: Type.Integer({ description: "Molecules whose bonds were inferred from distances" }),
  stripped: Type.Optional(Type.Integer({ description: "SMILES of which only the largest fragment is read" })),
  duplicates: Type.Optional(Type.Integer({ description: "SMILES whose standard form an earlier one has too" })),
  generated: Type.Optional(Type.Integer({ description: "Molecules whose 3D structure was made by `conformers`" })),
  withoutGeometry: Type.Integer({
    description: "Molecules that are SMILES or 2D drawings, or have two atoms at one point",
  }),
  firstWithoutGeometry: Type.Optional(
    Type.String({ description: "The id of the first such molecule, and what is wrong" }),
  ),
});
export type MoleculesReport = Static<typeof MoleculesReport>;

/** All that is known of a dataset without opening its arrays; job defaults are chosen from it. */
export const DatasetReport = Type.Object(
  {
    nodeTypes: Type.Array(NodeTypeReport),
    relations: Type.Array(RelationReport),
    files: Type.Array(FileReport),
    tables: Type.Optional(Type.Array(TableReport, { description: "Of a dataset of linked tables" })),
    molecules: Type.Optional(MoleculesReport),
  },
  { title: "DatasetReport" },
);
export type DatasetReport = Static<typeof DatasetReport>;
