// Splits molecules so that none is held out whose twin, or whose scaffold, is trained on.

import { SPLITS, splitSizes } from "../../../spec/defaults/split.js";
import type { DrawnSplit, SplitSpec, TrainSpec } from "../../../spec/job-spec.js";
import { type StandardAt, standardMolecules } from "../../chemistry/dataset.js";
import { scaffoldKey } from "../../chemistry/scaffold.js";
import { rowsUpTo } from "../../graph/block.js";
import { readCells } from "../../graph/columns/cells.js";
import { MOLECULE_TYPE, SPLIT_CODES } from "../../graph/data.js";
import { geometryFault } from "../../graph/geometry.js";
import { storedMolecules } from "../../graph/stored-molecules.js";
import { nodeSet } from "../../graph/whole.js";
import { pick } from "../../ranks/share.js";
import { partsOfGroups } from "../../splits/balanced-groups.js";
import { mostSeen } from "../../splits/earlier-parts.js";
import { type Split, splitNodes } from "../../splits/nodes.js";
import type { GraphWithIds } from "../dataset.js";
import type { TaskSetting } from "../definition.js";
import { findTwins, joinGroups } from "./twins.js";

export interface MoleculeSplit {
  split: Split;
  warnings: string[];
}

/** A part is worth a warning once it is off its size by this factor. */
const LOPSIDED = 2;

/** A set of 3D structures is spared the toolkit, which would take minutes over a large one. */
function hasDrawings({ graph }: GraphWithIds): boolean {
  const moleculeAt = storedMolecules(graph);
  return rowsUpTo(nodeSet(graph, MOLECULE_TYPE).count).some((row) => {
    const molecule = moleculeAt(row);
    return molecule.smiles !== undefined || geometryFault(molecule) !== undefined;
  });
}

function leakWarnings({ train, val, test }: Split, twins: Int32Array, dataset: GraphWithIds, kind: string): string[] {
  const trained = new Map(Array.from(train, (row) => [twins[row], row]));
  const leaked = [...test, ...val].filter((row) => trained.has(twins[row]));
  if (leaked.length === 0) return [];
  const { idOf } = dataset.ids(MOLECULE_TYPE);
  const example = `"${idOf(leaked[0])}" and "${idOf(trained.get(twins[leaked[0]]) ?? 0)}"`;
  return [
    `Under the ${kind} split, ${leaked.length} of the ${val.length + test.length} held-out molecules have a duplicate, salt, stereoisomer or conformer in training, such as ${example}, which flatters the scores. Set split.kind to "scaffold" or "random" to keep them together.`,
  ];
}

function sizeWarnings(split: Split, spec: DrawnSplit, total: number): string[] {
  const sizes = splitSizes(spec, total);
  const ratios = SPLITS.map((name) => split[name].length / sizes[name]);
  if (!ratios.some((ratio) => ratio > LOPSIDED || ratio < 1 / LOPSIDED)) return [];
  const groups = { scaffold: "scaffolds", group: "groups", random: "molecules' sets of records" }[spec.kind];
  const finding = `Some ${groups} are so large that the parts have ${SPLITS.map((name) => split[name].length).join(", ")} records, where ${SPLITS.map((name) => sizes[name]).join(", ")} were asked for.`;
  const wayOut =
    spec.kind === "random"
      ? 'Upload a "split" column to choose the parts.'
      : 'Set split.kind to "random" for even parts, and kinder scores.';
  return [`${finding} ${wayOut}`];
}

/** The twins, and all that the split keeps together with them. */
function groupsOf(spec: SplitSpec, twins: Int32Array, { graph }: GraphWithIds, standardAt?: StandardAt): Int32Array {
  if (spec.kind === "scaffold" && standardAt) return joinGroups(twins, (row) => scaffoldKey(standardAt(row)));
  if (spec.kind !== "group") return twins;
  const { codes } = readCells(nodeSet(graph, MOLECULE_TYPE), spec.column);
  return joinGroups(twins, (row) => (codes[row] < 0 ? undefined : codes[row]));
}

/** `strata` is negative for a molecule without a target. */
export async function splitMolecules(
  { split: spec, preset, runtime }: TrainSpec,
  { dataset, earlierParts }: TaskSetting,
  strata: Int32Array,
): Promise<MoleculeSplit> {
  const nodes = nodeSet(dataset.graph, MOLECULE_TYPE);
  const plain = (): Split =>
    splitNodes(nodes, strata, spec.kind === "scaffold" ? { ...spec, kind: "random" } : spec, earlierParts, "molecule");
  // A preset's results are those of its published split.
  if (preset && spec.kind !== "scaffold") return { split: plain(), warnings: [] };
  const readsForms = spec.kind === "scaffold" || hasDrawings(dataset);
  const standardAt = readsForms ? await standardMolecules(dataset.graph, { threads: runtime.threads }) : undefined;
  const twins = findTwins(dataset, standardAt);
  if (spec.kind === "given" || spec.kind === "time") {
    const split = plain();
    return { split, warnings: leakWarnings(split, twins, dataset, spec.kind) };
  }

  const labelled = rowsUpTo(nodes.count).filter((row) => strata[row] >= 0);
  const sizes = splitSizes(spec, labelled.length);
  const partCount = SPLITS.filter((name) => sizes[name] > 0).length;
  const countOf = (groups: Int32Array): number => new Set(pick(groups, labelled)).size;
  const warnings: string[] = [];
  let groups = groupsOf(spec, twins, dataset, standardAt);
  if (spec.kind === "scaffold" && countOf(groups) < partCount) {
    warnings.push(
      `The molecules have too few scaffolds for ${partCount} parts, so they are split at random, and the scores hold only for these scaffolds. To hold out a series, name its column under split.kind "group".`,
    );
    groups = twins;
  }
  if (countOf(twins) < partCount) {
    warnings.push(
      `The records are of too few different molecules for ${partCount} parts, so those of one molecule are split too, and the scores say nothing of other molecules.`,
    );
    return { split: plain(), warnings };
  }
  if (spec.kind !== "scaffold" && countOf(twins) === labelled.length) return { split: plain(), warnings };

  const seen = new Uint8Array(nodes.count);
  for (const [row, part] of earlierParts?.entries() ?? []) seen[twins[row]] = mostSeen(seen[twins[row]], part);
  const earlier = Uint8Array.from(labelled, (row) => seen[twins[row]]);
  const parts = partsOfGroups(pick(groups, labelled), pick(strata, labelled), spec, earlier);
  const [train, val, test] = SPLITS.map((name) => labelled.filter((_, i) => parts[i] === SPLIT_CODES[name]));
  const split = { train, val, test };
  return { split, warnings: earlierParts ? warnings : [...warnings, ...sizeWarnings(split, spec, labelled.length)] };
}
