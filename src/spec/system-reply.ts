import Type from "typebox";

export const Health = Type.Object({ status: Type.Enum(["ok"], { type: "string" }) }, { description: "All is well" });

export const System = Type.Object(
  {
    version: Type.String(),
    database: Type.Enum(["embedded", "postgres"], { type: "string" }),
    limits: Type.Record(Type.String(), Type.Number()),
    backends: Type.Array(
      Type.Object({
        name: Type.String(),
        available: Type.Boolean(),
        reason: Type.Optional(Type.String({ description: "What is missing, and how to get it" })),
      }),
      { description: "Fastest first" },
    ),
  },
  { title: "System", description: "What this server can do" },
);

export const CatalogEntry = Type.Object(
  {
    name: Type.String({ description: "Pass as `source` to POST /v1/datasets" }),
    description: Type.String(),
    synthetic: Type.Boolean({ description: "Generated, so that its scores say nothing about real data" }),
  },
  { title: "CatalogEntry" },
);
