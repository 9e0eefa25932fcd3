// What the upload form calls each kind of part, and the roles and names that it offers for each.
import type { FilePreview } from "../../../spec/preview.js";
import { kindOf, type Role } from "./chosen-files.js";

interface PartKind {
  title: string;
  /** The labels of the names that follow the kind in a part. */
  names: string[];
  roles: Role[];
}

export const PART_KINDS: Record<string, PartKind> = {
  nodes: { title: "Nodes", names: ["Node type"], roles: ["id", "time", "label", "split"] },
  edges: {
    title: "Edges",
    names: ["Source type", "Relation", "Destination type"],
    roles: ["src", "dst", "time", "weight", "label", "relation"],
  },
  labels: { title: "Labels", names: ["Node type or table"], roles: ["id", "time", "label", "split"] },
  tables: { title: "A linked table", names: ["Table name"], roles: ["id", "time", "label"] },
  molecules: { title: "Molecules", names: [], roles: ["smiles", "id", "label", "split"] },
  properties: { title: "Molecules' properties", names: [], roles: ["key", "label", "split"] },
  archive: { title: "An archive", names: [], roles: [] },
};

export const ROLE_LABELS: Record<Role, string> = {
  id: "Id column",
  src: "Source column",
  dst: "Destination column",
  relation: "Relation column",
  time: "Time column",
  label: "Label column",
  weight: "Weight column",
  split: "Split column",
  smiles: "SMILES column",
  key: "Key column",
};

/** The labels of these files' fields, by the JSON pointer of the option that each sets. */
export function labelsOf(files: FilePreview[]): Record<string, string> {
  const labels = { ...ROLE_LABELS, types: "Type", ignore: "Leave out", references: "Refers to" };
  const keys = files.flatMap(({ tables }) =>
    tables.flatMap(({ part }) => [part, part.replaceAll(".", "/"), kindOf(part)]),
  );
  return Object.fromEntries(
    keys.flatMap((key) => Object.entries(labels).map(([role, label]) => [`/options/${key}/${role}`, label])),
  );
}
