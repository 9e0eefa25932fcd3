// A request to import files that already lie in the operator's import directory.

import fs from "node:fs";
import path from "node:path";
import Type, { type Static } from "#typebox";
import { locateLocal } from "../datasets/archives/folder.js";
import {
  DatasetOptions,
  LINKED_TABLE_PATTERN,
  TYPED_EDGES_PATTERN,
  TYPED_LABELS_PATTERN,
  TYPED_NODES_PATTERN,
} from "../spec/dataset-options.js";
import { Problem } from "../spec/problem.js";
import { Closed, Name } from "../spec/schema.js";
import type { Caller } from "./access.js";
import { check } from "./validation.js";

const Path = Type.String({ minLength: 1, maxLength: 4096 });
const Part = Type.Optional(Path);
const DatasetName = Name("By default the first file's stem, numbered if other data has that name");

export const LocalRequest = Closed(
  {
    name: Type.Optional(DatasetName),
    files: Closed(
      { nodes: Part, edges: Part, labels: Part, tables: Part, molecules: Part, properties: Part, archive: Part },
      {
        description:
          "An upload's parts, as paths relative to NODEWISE_IMPORT_DIR, or for an issued key to its project's folder there. `archive` may be a folder",
        minProperties: 1,
        patternProperties: {
          [TYPED_NODES_PATTERN]: Path,
          [TYPED_EDGES_PATTERN]: Path,
          [TYPED_LABELS_PATTERN]: Path,
          [LINKED_TABLE_PATTERN]: Path,
        },
      },
    ),
    options: Type.Optional(DatasetOptions),
  },
  { title: "LocalRequest", examples: [{ name: "payments", files: { edges: "exports/transfers.csv" } }] },
);

export const namesLocalFiles = (body: unknown): boolean => typeof body === "object" && body !== null && "files" in body;

/** An issued key reaches only the folder that is named after its project. */
function folderOf({ isOperator, project }: Caller, importDir?: string): string {
  if (isOperator || importDir === undefined) return "";
  if (fs.existsSync(`${path.join(importDir, project)}/.`)) return project;
  const detail = `NODEWISE_IMPORT_DIR has no folder "${project}" for this key's project. Upload the files, or ask the operator.`;
  throw new Problem(403, "local-import-off", detail);
}

/** The paths stay relative: the importer finds them again, under its own worker's directory. */
export async function receiveLocal(
  { name, files: paths, options = {} }: Static<typeof LocalRequest>,
  caller: Caller,
  importDir?: string,
): Promise<{ name: string; source: object }> {
  const folder = folderOf(caller, importDir);
  const files = Object.entries(paths).map(([part, file]) => ({ part, name: file, path: path.join(folder, file) }));
  for (const file of files) await locateLocal(importDir && path.join(importDir, folder), file.part, file.name);
  const source = { files, options, local: true };
  if (name) return { name, source };
  const stem = check(DatasetName, path.basename(files[0].name).split(".")[0], "/name");
  return { name: stem, source: { ...source, stem } };
}
