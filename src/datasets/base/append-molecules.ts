// A set of molecules plus new ones. The base is read back as entries, which are imported with the new as one upload is.

import { standardizeAll } from "../../engine/chemistry/standardize-all.js";
import { boundSides } from "../../engine/graph/columns/bounds.js";
import { MOLECULE_TYPE, SPLIT_CODES } from "../../engine/graph/data.js";
import { skeletonKey } from "../../engine/graph/skeleton-key.js";
import { storedMolecules } from "../../engine/graph/stored-molecules.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { viewArray } from "../../engine/storage/arrays.js";
import { meansMissing } from "../../spec/cells.js";
import type { DatasetOptions } from "../../spec/dataset-options.js";
import type { DatasetReport } from "../../spec/report.js";
import type { ImportContext, InputFile } from "../context.js";
import { signFor } from "../molecules/bounds.js";
import type { MoleculeFile } from "../molecules/entry.js";
import { joinProperties } from "../molecules/join.js";
import type { Entry } from "../molecules/record.js";
import { counted, listed } from "../refusals.js";
import type { OpenDataset } from "../store/open.js";
import { SPLIT_WORDS } from "../tables/node-rows.js";
import type { Base } from "./base.js";
import { typesOf } from "./joined-columns.js";
import { SPLIT_OF_CODE } from "./joined-nodes.js";
import { Removed } from "./removal/removed.js";
import { type StoredColumn, storedColumns } from "./stored-cells.js";

type Roles = NonNullable<DatasetOptions["properties"]>;

export interface BaseMolecules {
  entries: Entry[];
  columns: StoredColumn[];
  /** By row, if the base has a split. */
  splits?: string[];
  /** They apply as far as the new files have their columns. */
  roles: Roles;
}

export async function readBaseMolecules(
  base: Base,
  report: DatasetReport,
  { graph, ids }: OpenDataset,
  removed = new Removed(),
): Promise<BaseMolecules> {
  const nodes = nodeSet(graph, MOLECULE_TYPE);
  const [{ columns: described, label }] = report.nodeTypes;
  const columns = storedColumns(nodes, described);
  const sides = columns.map((column) => boundSides(nodes, column.report.name));
  const moleculeAt = storedMolecules(graph);
  const { idOf } = ids(MOLECULE_TYPE);
  const rows = removed.nodes(MOLECULE_TYPE).others(nodes.count);
  const entries = Array.from(
    rows,
    (row): Entry => ({
      id: idOf(row),
      file: `${base.name}@${base.version}`,
      molecule: moleculeAt(row),
      values: Object.fromEntries(
        columns.map((column, i) => [column.report.name, signFor(sides[i]?.[row]) + column.text(row)]),
      ),
    }),
  );
  const spelled = entries.filter(({ molecule }) => molecule?.smiles);
  const standards = await standardizeAll(spelled.map(({ molecule }) => molecule?.smiles ?? ""));
  for (const [i, standard] of standards.entries()) if (typeof standard !== "string") spelled[i].parent = standard;
  const codes = nodes.split && viewArray(nodes.split, Uint8Array);
  const splits = codes && Array.from(rows, (row) => (codes[row] === SPLIT_CODES.none ? "" : SPLIT_OF_CODE[codes[row]]));
  return { entries, columns, splits, roles: { id: report.files[0]?.guessed?.id, ...base.options.properties, label } };
}

/** The stored molecules that a table of properties names, with its cells, as if they had been sent again. */
export async function correctedMolecules(
  context: ImportContext,
  stored: BaseMolecules,
  file: InputFile,
): Promise<MoleculeFile> {
  const entries = stored.entries.map((entry): Entry => ({ ...entry, file: file.name, values: {} }));
  const { words } = await joinProperties(context, file, entries, { isPartial: true });
  return { file, words, entries: entries.filter(({ values }) => Object.keys(values).length > 0) };
}

/** Gives the molecules that came without a split to training, but for twins of held-out ones, which get no part. */
function trainOn(unsplit: Entry[], all: Entry[], column: string): string {
  const keyOf = ({ molecule }: Entry): number | undefined => molecule && skeletonKey(molecule);
  const isHeldOut = ({ values }: Entry): boolean => {
    const part = SPLIT_WORDS.get((values[column] ?? "").trim().toLowerCase());
    return part === SPLIT_CODES.val || part === SPLIT_CODES.test;
  };
  const heldOut = new Set(all.filter(isHeldOut).map(keyOf));
  const twins: string[] = [];
  for (const entry of unsplit) {
    if (heldOut.has(keyOf(entry))) twins.push(entry.id);
    else entry.values[column] = "train";
  }
  return twins.length > 0 ? ` Those that repeat a held-out molecule are in no part: ${listed(twins, 3)}.` : "";
}

/**
 * The base's molecules in their order, and then the new ones. An entry with the id of a stored molecule takes its
 * place, and keeps the stored cells where it has blanks, unless those clear them. `roles` are those of the whole.
 */
export function joinMolecules(
  { options, warnings }: ImportContext,
  { entries: stored, columns, splits, roles: inherited }: BaseMolecules,
  added: Entry[],
  file: string,
): { entries: Entry[]; roles: Roles } {
  const given = options.properties ?? {};
  const known = new Set(columns.map(({ report }) => report.name));
  const sent = [...new Set(added.flatMap(({ values }) => Object.keys(values)))];
  const ignore = [...(given.ignore ?? []), ...sent.filter((name) => inherited.ignore?.includes(name))];
  const sentSplit =
    given.split ?? sent.find((name) => name === inherited.split) ?? sent.find((name) => /^split$/i.test(name));
  const split = sentSplit ?? (splits && "split");
  if (split) for (const [row, entry] of stored.entries()) entry.values[split] = splits?.[row] ?? "";

  const entries = [...stored];
  const rows = new Map(stored.map(({ id }, row) => [id, row]));
  for (const entry of added) {
    const row = rows.get(entry.id);
    if (row === undefined) entries.push(entry);
    else {
      const filled = Object.entries(entry.values).filter(
        ([, cell]) => options.blankCells === "clear" || !meansMissing(cell),
      );
      entry.values = { ...entry.values, ...stored[row].values, ...Object.fromEntries(filled) };
      entry.replaced = stored[row];
      entries[row] = entry;
    }
  }

  const replacing = added.filter(({ replaced }) => replaced).map(({ id }) => id);
  if (replacing.length > 0)
    warnings.push(`${file} replaces ${counted(replacing.length, "molecule")} of the base: ${listed(replacing, 3)}.`);
  const fresh = sent.filter((name) => !known.has(name) && name !== split && !ignore.includes(name));
  if (fresh.length > 0) warnings.push(`${file} has columns that the base lacks: ${listed(fresh)}.`);
  if (split && !sentSplit && entries.length > stored.length) {
    const twins = trainOn(entries.slice(stored.length), entries, split);
    warnings.push(`${file} has no split, so its new molecules join the base's training part.${twins}`);
  }
  if (split && !splits && added.some(({ values }) => values[split])) {
    const twins = trainOn(
      entries.slice(0, stored.length).filter(({ values }) => !values[split]),
      entries,
      split,
    );
    warnings.push(`The base has no split, so its molecules join the training part of ${file}.${twins}`);
  }
  const kept = typesOf(columns.map((column) => ({ name: column.report.name, stored: column })));
  return {
    entries,
    roles: { label: given.label ?? inherited.label, split, ignore, types: { ...kept, ...given.types } },
  };
}
