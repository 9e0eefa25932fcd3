import Type, { type Static } from "#typebox";
import { ColumnReport } from "./report.js";

const PreviewColumn = Type.Object({
  name: Type.String(),
  type: Type.Optional(ColumnReport.properties.type),
});

export const TablePreview = Type.Object({
  part: Type.String({ description: "The key of the options that speaks of this table" }),
  types: Type.Array(Type.String(), {
    description: "Its node type or table; of edges, the source type, the relation and the destination type",
  }),
  roles: Type.Record(Type.String(), Type.String(), {
    description: "By role, such as `id`, `src` or `time`, its column, whether guessed or named in the options",
  }),
  references: Type.Record(Type.String(), Type.String(), {
    description: "Of a linked table: by column, the table that it refers to",
  }),
  columns: Type.Array(PreviewColumn, { description: "Those that are stored as data have a type" }),
  rows: Type.Array(Type.Array(Type.String()), { description: "The first few, with long cells cut short" }),
});
export type TablePreview = Static<typeof TablePreview>;

export const FilePreview = Type.Object({
  name: Type.String(),
  part: Type.String({ description: "The part to upload it as" }),
  tables: Type.Array(TablePreview, {
    description: "Several for a workbook or a zip of tables; none for an archive or a file of structures",
  }),
  problem: Type.Optional(Type.String({ description: "Why it could not be read as that part" })),
});
export type FilePreview = Static<typeof FilePreview>;

export const Preview = Type.Object(
  { files: Type.Array(FilePreview, { description: "In the order in which they were sent" }) },
  {
    title: "Preview",
    description: "How an upload would be read, judged by its files' first rows",
    examples: [
      {
        files: [
          {
            name: "transfers.csv",
            part: "edges",
            tables: [
              {
                part: "edges",
                types: ["node", "edge", "node"],
                roles: { src: "payer", dst: "payee", weight: "amount" },
                references: {},
                columns: [{ name: "payer" }, { name: "payee" }, { name: "amount", type: "number" }],
                rows: [["ann", "bob", "12.5"]],
              },
            ],
          },
        ],
      },
    ],
  },
);
export type Preview = Static<typeof Preview>;
