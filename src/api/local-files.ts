// A request to import files that already lie in the operator's import directory.
import path from "node:path";
import Type from "typebox";
import { locateLocal } from "../datasets/archives/folder.js";
import { DatasetOptions, TYPED_EDGES_PATTERN, TYPED_NODES_PATTERN } from "../spec/dataset-options.js";
import { Closed, Name } from "../spec/schema.js";
import { check } from "./validation.js";

const Path = Type.String({ minLength: 1, maxLength: 4096 });
const Part = Type.Optional(Path);
const DatasetName = Name("By default the first file's stem");

export const LocalRequest = Closed(
  {
    name: Type.Optional(DatasetName),
    files: Closed(
      { nodes: Part, edges: Part, molecules: Part, properties: Part, archive: Part },
      {
        description: "An upload's parts, as paths relative to NODEWISE_IMPORT_DIR. `archive` may be a folder",
        minProperties: 1,
        patternProperties: { [TYPED_NODES_PATTERN]: Path, [TYPED_EDGES_PATTERN]: Path },
      },
    ),
    options: Type.Optional(DatasetOptions),
  },
  { title: "LocalRequest", examples: [{ name: "payments", files: { edges: "exports/transfers.csv" } }] },
);

export const namesLocalFiles = (body: unknown): boolean => typeof body === "object" && body !== null && "files" in body;

/** The paths stay relative: the importer finds them again, under its own worker's directory. */
export async function receiveLocal(body: unknown, importDir?: string): Promise<{ name: string; source: object }> {
  const { name, files: paths, options = {} } = check(LocalRequest, body);
  const files = Object.entries(paths).map(([part, file]) => ({ part, name: file, path: file }));
  for (const file of files) await locateLocal(importDir, file.part, file.path);
  const stem = path.basename(files[0].name).split(".")[0];
  return { name: name ?? check(DatasetName, stem, "/name"), source: { files, options, local: true } };
}
