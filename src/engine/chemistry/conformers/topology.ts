// What a molecule's bonds say about the surroundings of each atom: their shape, bond lengths and bond angles.

import { covalentRadius } from "../../graph/elements.js";
import { AROMATIC } from "../../graph/molecule.js";

/** A molecule with its hydrogens as atoms. */
export interface StereoGraph {
  elements: Uint8Array;
  charges: Int32Array;
  /** As `Molecule.bonds`, with aromatic bonds marked so. */
  bonds: Int32Array;
  /** Of each stereocentre: three neighbours whose arms have a positive triple product. */
  centers: { center: number; a: number; b: number; c: number }[];
  /** Of each double bond b=c whose sides are known: whether the neighbours a and d are on one side. */
  sides: { a: number; b: number; c: number; d: number; cis: boolean }[];
}

export type AtomShape = "linear" | "trigonal" | "tetrahedral" | "crowded";

export const HYDROGEN = 1;
const BORON = 5;
const CARBON = 6;
const NITROGEN = 7;
const OXYGEN = 8;
const NEON = 10;
/** Larger rings bend like chains. */
const LARGEST_RING = 7;
/** By order: a bond's length as a share of its atoms' covalent radii. */
const SHORTENING = [0, 1.005, 0.865, 0.785, 0.915];
/** Of an aromatic bond to an atom that gives the ring a lone pair, as in furan. */
const DONOR_SHORTENING = 0.95;
/** In ångström: what each end takes off a single bond between heavy atoms. */
const CONTRACTION: Record<AtomShape, number> = { linear: 0.065, trigonal: 0.025, tetrahedral: 0, crowded: 0 };
/** And what a lone pair beside a π bond takes off, as in an amide. */
const CONJUGATION = 0.04;
/** In degrees, by the ring's size. */
const RING_ANGLES: Record<number, number> = { 3: 60, 4: 89, 5: 107 };

export class Topology {
  /** For each atom, the order of the bond to each neighbour. */
  readonly orders: Map<number, number>[];
  readonly neighbors: number[][];
  readonly shapes: AtomShape[];

  constructor(readonly graph: StereoGraph) {
    const { elements, bonds } = graph;
    this.orders = Array.from(elements, () => new Map());
    for (let at = 0; at < bonds.length; at += 3) {
      this.orders[bonds[at]].set(bonds[at + 1], bonds[at + 2]);
      this.orders[bonds[at + 1]].set(bonds[at], bonds[at + 2]);
    }
    this.neighbors = this.orders.map((around) => [...around.keys()]);
    this.shapes = Array.from(elements, (_, atom) => this.shapeOf(atom));
  }

  /** By atom: the bonds on the shortest path from `start` that does not pass `avoided`, if at most `most`. */
  stepsFrom(start: number, most: number, avoided = -1): Map<number, number> {
    const steps = new Map([[start, 0]]);
    for (const [atom, count] of steps) {
      if (count === most) break;
      for (const next of this.neighbors[atom]) if (next !== avoided && !steps.has(next)) steps.set(next, count + 1);
    }
    return steps;
  }

  /** Of the smallest ring through a–center–b; infinite if it is large, or there is none. */
  ringSize(a: number, center: number, b: number): number {
    return 2 + (this.stepsFrom(a, LARGEST_RING - 2, center).get(b) ?? Number.POSITIVE_INFINITY);
  }

  bondLength(a: number, b: number): number {
    const { elements } = this.graph;
    const order = this.orders[a].get(b) ?? 1;
    const radii = covalentRadius(elements[a]) + covalentRadius(elements[b]);
    const donates = this.isDonor(a) || this.isDonor(b);
    if (order > 1) return radii * (order === AROMATIC && donates ? DONOR_SHORTENING : SHORTENING[order]);
    if (elements[a] === HYDROGEN || elements[b] === HYDROGEN)
      return radii + (elements[a] === CARBON || elements[b] === CARBON ? 0.02 : 0);
    const contraction = (atom: number): number => (this.isDonor(atom) ? 0 : CONTRACTION[this.shapes[atom]]);
    const ends = contraction(a) + contraction(b);
    return radii * SHORTENING[1] - ends - (donates && ends > 0 ? CONJUGATION + ends : 0);
  }

  /** In degrees, for each pair of the atom's neighbours. */
  angles(center: number): { a: number; b: number; degrees: number }[] {
    const around = this.neighbors[center];
    const shape = this.shapes[center];
    const isHeavy = this.graph.elements[center] > NEON;
    const pairs = around.flatMap((a, i) => around.slice(i + 1).map((b) => ({ a, b })));
    const inRings = pairs.map(({ a, b }): number | undefined => {
      const size = this.ringSize(a, center, b);
      if (size === 5 && (isHeavy || shape === "tetrahedral")) return isHeavy ? 92 : 104;
      return RING_ANGLES[size];
    });
    const fixed = inRings.filter((degrees) => degrees !== undefined);
    const taken = fixed.reduce((sum, degrees) => sum + degrees, 0);
    // The other angles take up what small rings leave.
    const shared = (usual: number): number => (usual * pairs.length - taken) / (pairs.length - fixed.length);
    const free = {
      linear: 180,
      trigonal: around.length === 2 && this.isDonor(center) ? 115 : shared(120),
      tetrahedral: isHeavy && around.length < 4 ? 101 : Math.min(125, shared(109.5)),
      crowded: 90,
    }[shape];
    return pairs.map((pair, i) => ({ ...pair, degrees: inRings[i] ?? free }));
  }

  private hasPiBond(atom: number): boolean {
    return [...this.orders[atom].values()].some((order) => order > 1);
  }

  /** An N, O or heavier atom whose lone pair can join a π system. */
  private isDonor(atom: number): boolean {
    const element = this.graph.elements[atom];
    const orders = [...this.orders[atom].values()];
    if (orders.some((order) => order === 2 || order === 3) || orders.length < 2) return false;
    if (element === NITROGEN) return orders.length === 3;
    return element === OXYGEN || (element > NEON && orders.includes(AROMATIC));
  }

  private shapeOf(atom: number): AtomShape {
    const element = this.graph.elements[atom];
    const orders = [...this.orders[atom].values()];
    if (orders.length >= 4) return orders.length > 4 ? "crowded" : "tetrahedral";
    if (orders.includes(AROMATIC)) return "trigonal";
    // A sulfoxide is a pyramid.
    if (element > NEON) return "tetrahedral";
    if (
      orders.includes(3) ||
      (element !== OXYGEN && orders.filter((order) => order === 2).length === 2 && orders.length === 2)
    )
      return "linear";
    if (orders.includes(2) || element === BORON || (element === CARBON && this.graph.charges[atom] >= 0))
      return "trigonal";
    const isStereocenter = this.graph.centers.some(({ center }) => center === atom);
    const isConjugated = this.isDonor(atom) && this.neighbors[atom].some((other) => this.hasPiBond(other));
    return isConjugated && !isStereocenter ? "trigonal" : "tetrahedral";
  }
}
