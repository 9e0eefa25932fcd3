// Streams a dataset's files to disk, in whatever order the form's parts come. It reads none of the data.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { MultipartFile } from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import Type from "#typebox";
import { syncFolder } from "../jobs/upkeep/data-folder.js";
import {
  DatasetOptions,
  isLinkedTable,
  isRemoval,
  isTypedPart,
  LINKED_TABLE_PATTERN,
  REMOVAL_PATTERN,
  TYPED_EDGES_PATTERN,
  TYPED_LABELS_PATTERN,
  TYPED_NODES_PATTERN,
} from "../spec/dataset-options.js";
import { nearestName } from "../spec/nearest.js";
import { Closed, Name, Reference } from "../spec/schema.js";
import { parseJson } from "./json-body.js";
import {
  abandonParts,
  duplicatePart,
  isBlank,
  notAFile,
  partsWithin,
  readText,
  refuse,
  unknownPart,
  uploadMeter,
} from "./multipart.js";
import { check } from "./validation.js";

const File = (description: string): Type.TOptional<Type.TString> =>
  Type.Optional(Type.String({ format: "binary", description }));
const DatasetName = Name("By default the base's, or else the first file's stem, numbered if other data has that name");
const BaseReference = Reference("dataset");

export const UploadForm = Closed(
  {
    name: Type.Optional(DatasetName),
    nodes: File("A table with an id column (CSV, Parquet, JSON Lines, xlsx), or a matrix (npy, Matrix Market)"),
    edges: File("A table with two endpoint columns, pairs of ids as npy, or an adjacency matrix as Matrix Market"),
    labels: File("A table of examples: a node's id, a time, targets and perhaps a split. A node may have many rows"),
    tables: File("Linked tables, as a zip or tar of files or a workbook of sheets"),
    molecules: File("A table with a column of SMILES, a .smi file, or SDF or XYZ structures. The part may be repeated"),
    properties: File("A table of the molecules' properties, joined by key"),
    archive: File("A whole dataset in a known layout, or files of molecules, as zip, tar or npz"),
    remove: File("With `base`: a table of the ids of the nodes or molecules to remove"),
    base: Type.Optional({ ...BaseReference, description: "A dataset: the new version is that one plus these rows" }),
    options: Type.Optional(DatasetOptions),
  },
  {
    description:
      "A typed graph's tables are the parts `nodes.<type>`, `labels.<type>` and `edges.<srcType>.<relation>.<dstType>`. Linked tables are the parts `tables.<name>`. With `base`, the parts `remove.<type or table>`, `remove.edges…` and `remove.labels…` list rows to remove",
    patternProperties: {
      [LINKED_TABLE_PATTERN]: File("One of several linked tables"),
      [TYPED_NODES_PATTERN]: File("The table of one node type"),
      [TYPED_EDGES_PATTERN]: File("The table of one relation"),
      [TYPED_LABELS_PATTERN]: File("The examples of one node type"),
      [REMOVAL_PATTERN]: File("Rows to remove from the base: ids, or edges' ends. Edges and label rows may have times"),
    },
  },
);

/** What sets apart the forms that take a dataset's files. */
export interface FormRules {
  /** As messages call it. */
  what: string;
  parts: string[];
  mostBytes: number;
  withDigests?: boolean;
}

const REPEATABLE_PARTS = ["molecules", "files"];

export interface Upload {
  /** Empty if it is to be the base's. */
  name: string;
  /** A reference to a dataset. */
  base?: string;
  /** For the importer. Each `path` is relative to the upload's folder. `stem` is there if it stands in for a name. */
  source: { files: { part: string; name: string; path: string }[]; options: DatasetOptions; stem?: string };
  /** The SHA-256 of each of a part's files, end to end, if asked for. */
  digests: Record<string, string>;
}

export async function readParts(request: FastifyRequest, folder: string, rules: FormRules): Promise<Upload> {
  const { what, parts, mostBytes, withDigests } = rules;
  const upload: Upload = { name: "", source: { files: [], options: {} }, digests: {} };
  const seen = new Set<string>();
  const measure = uploadMeter(folder, what, mostBytes);

  async function save({ fieldname, filename, file }: MultipartFile): Promise<void> {
    const hash = withDigests ? createHash("sha256") : undefined;
    // The sender's names, of files and of types, never become paths.
    const stored = `part-${upload.source.files.length}`;
    const target = createWriteStream(path.join(folder, stored));
    await pipeline(measure(file, hash), target);
    // A form's file input that was left blank.
    if (!filename && target.bytesWritten === 0) return;
    // Names are kept, and that of a list to remove may say who asked.
    const name = isRemoval(fieldname) ? fieldname : filename || fieldname;
    upload.source.files.push({ part: fieldname, name, path: stored });
    if (hash) upload.digests[fieldname] = (upload.digests[fieldname] ?? "") + hash.digest("hex");
  }

  for await (const part of partsWithin(request, folder, what, mostBytes)) {
    const key = part.fieldname ?? "";
    if (!parts.includes(key) && !isTypedPart(key) && !isLinkedTable(key) && !isRemoval(key)) {
      const hint = key.includes(".")
        ? 'Typed parts are "tables.<name>", "nodes.<type>", "labels.<type>", "remove.<type>" and "edges.<srcType>.<relation>.<dstType>", with no ".", "@" or "/" in a name.'
        : `Did you mean "${nearestName(key, parts)}"? Valid here: ${parts.join(", ")}.`;
      throw unknownPart(key, hint);
    }
    if (isBlank(part)) continue;
    if (seen.has(key) && !REPEATABLE_PARTS.includes(key)) throw duplicatePart(key);
    seen.add(key);
    if (key === "name") upload.name = check(DatasetName, await readText(part), "/name");
    else if (key === "base") upload.base = check(BaseReference, await readText(part), "/base");
    else if (key === "options") {
      upload.source.options = check(DatasetOptions, parseJson(await readText(part), 'The part "options"'), "/options");
    } else if (part.type === "file") await save(part);
    else throw notAFile(key);
  }
  return upload;
}

/** Writes the request's files into `folder`, durably. The caller removes the folder if this throws. */
export async function receiveUpload(request: FastifyRequest, folder: string, withDigests: boolean): Promise<Upload> {
  await fs.mkdir(folder, { recursive: true });
  const mostBytes = request.server.limits.uploadBytes;
  const rules = { what: "An upload", parts: Object.keys(UploadForm.properties), mostBytes, withDigests };
  const upload = await readParts(request, folder, rules).catch((error) => abandonParts(request, error));
  const [first] = upload.source.files;
  if (!first)
    throw refuse(
      "missing-field",
      "edges",
      'The upload has no file. Send "nodes" and "edges", "tables.<name>", "molecules", or "archive".',
    );
  const list = upload.source.files.find(({ part }) => isRemoval(part));
  if (list && !upload.base)
    throw refuse("missing-field", "base", `"${list.part}" removes rows from a dataset. Name that in "base".`);
  if (!upload.base && !upload.name) {
    upload.name = check(DatasetName, first.name.split(".")[0], "/name");
    upload.source.stem = upload.name;
  }
  await syncFolder(folder);
  return upload;
}
