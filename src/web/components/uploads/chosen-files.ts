// The files on the upload form, and what the user has corrected about each. All else is left to the server's guess.
import type { ColumnType } from "../../../spec/dataset-options.js";

export type Role = "id" | "src" | "dst" | "relation" | "time" | "label" | "weight" | "split" | "smiles" | "key";

/** One table's options. A null says that no column has the role. */
export type Corrections = Partial<Record<Role, string | null>> & {
  ignore?: string[];
  types?: Record<string, ColumnType | undefined>;
  references?: Record<string, string | null | undefined>;
};

export interface ChosenFile {
  file: File;
  /** As typed, with any spaces round its names. */
  part?: string;
  /** By the key of the options. */
  corrections: Record<string, Corrections>;
}

export const kindOf = (part: string): string => part.split(".")[0];

/** As it is sent. Names that are all blank give the plain part. */
export function trimmedPart(part: string, defaults: string[] = ["node", "edge", "node"]): string {
  const [kind, ...names] = part.split(".").map((name) => name.trim());
  return names.some(Boolean) ? [kind, ...names.map((name, i) => name || defaults[i])].join(".") : kind;
}

/** A file that is chosen again takes its namesake's place, and keeps its corrections. */
export function withFiles(chosen: ChosenFile[], files: File[]): ChosenFile[] {
  const kept = chosen.map((old) => ({ ...old, file: files.find(({ name }) => name === old.file.name) ?? old.file }));
  const added = files.filter((file) => !kept.some((old) => old.file === file));
  return [...kept, ...added.map((file) => ({ file, corrections: {} }))];
}

/** Corrections follow a part that is renamed, and are dropped when the file is to hold something else. */
export function withPart(chosen: ChosenFile, part?: string): ChosenFile {
  const { file, part: before } = chosen;
  if (!part || !before || kindOf(part) !== kindOf(before)) return { file, part, corrections: {} };
  const moved = chosen.corrections[trimmedPart(before)];
  return { file, part, corrections: moved ? { [trimmedPart(part)]: moved } : {} };
}

/** As an upload's options. What has been set back to the guess is undefined, and is left out. */
export const correctionsOf = (chosen: ChosenFile[]): Record<string, Corrections> =>
  JSON.parse(JSON.stringify(Object.assign({}, ...chosen.map(({ corrections }) => corrections))));
