// The distances, volumes and torsions that a molecule's 3D structure is to have.

import { covalentRadius } from "../../graph/elements.js";
import { AROMATIC } from "../../graph/molecule.js";
import type { Distance, Torsion, Volume } from "./strain.js";
import { HYDROGEN, type StereoGraph, Topology } from "./topology.js";

export interface Restraints {
  bonds: Distance[];
  /** Between atoms that are two bonds apart. */
  angles: Distance[];
  /** Between atoms three bonds apart. They pick each bond's rotamer before the torsions take over. */
  rotamers: Distance[];
  contacts: Distance[];
  stereocenters: Volume[];
  planes: Volume[];
  torsions: Torsion[];
}

const WEIGHTS = { bond: 10, angle: 2, rotamer: 0.3, firmRotamer: 2, contact: 0.1, crowd: 1 };
/** Of all the torsions about one bond together. */
const BARRIERS = { double: 0.5, conjugated: 0.03, single: 0.02, side: 0.5 };
/** In ångström: how far beyond their covalent radii two atoms start to repel each other. */
const CLEARANCE = { threeBonds: 1.25, more: 1.6 };
/** A straight angle's ends are held this much too far apart, or it would bend at almost no cost. */
const TENSION = 1.02;
/** Of a stereocentre's triple product, as a share of the product of its arms. A tetrahedron has 0.77. */
const LEAST_VOLUME = 0.45;
/** In degrees: more than a chair's dihedral angles of 56, or a six-membered ring often settles as a twisted boat. */
const CHAIR = 75;

const cosine = (degrees: number): number => Math.cos((degrees * Math.PI) / 180);
const sine = (degrees: number): number => Math.sin((degrees * Math.PI) / 180);

type Path = Pick<Torsion, "a" | "b" | "c" | "d">;

class RestraintList implements Restraints {
  readonly bonds: Distance[] = [];
  readonly angles: Distance[] = [];
  readonly rotamers: Distance[] = [];
  readonly contacts: Distance[] = [];
  readonly stereocenters: Volume[] = [];
  readonly planes: Volume[] = [];
  readonly torsions: Torsion[] = [];
  private readonly topology: Topology;
  private readonly anglesAt: ReturnType<Topology["angles"]>[];

  constructor(private readonly graph: StereoGraph) {
    this.topology = new Topology(graph);
    this.anglesAt = Array.from(graph.elements, (_, atom) => this.topology.angles(atom));
    for (let atom = 0; atom < graph.elements.length; atom++) {
      this.addAngles(atom);
      this.addContacts(atom);
    }
    for (let at = 0; at < graph.bonds.length; at += 3) {
      const [a, b] = graph.bonds.subarray(at, at + 2);
      this.bonds.push({ a, b, length: this.topology.bondLength(a, b), weight: WEIGHTS.bond });
      this.addTorsions(a, b);
    }
    for (const center of graph.centers) {
      const arms = [center.a, center.b, center.c].map((atom) => this.topology.bondLength(center.center, atom));
      const least = LEAST_VOLUME * arms[0] * arms[1] * arms[2];
      this.stereocenters.push({ ...center, least, most: Number.POSITIVE_INFINITY });
    }
  }

  private addAngles(center: number): void {
    const { topology } = this;
    const shape = topology.shapes[center];
    for (const { a, b, degrees } of this.anglesAt[center]) {
      if (topology.orders[a].has(b)) continue;
      const first = topology.bondLength(center, a);
      const second = topology.bondLength(center, b);
      const length = Math.sqrt(first * first + second * second - 2 * first * second * cosine(degrees));
      // Five or more neighbours find their places by keeping apart.
      if (shape === "crowded") this.contacts.push({ a, b, length: 1.05 * length, weight: WEIGHTS.crowd });
      else this.angles.push({ a, b, length: degrees === 180 ? TENSION * length : length, weight: WEIGHTS.angle });
    }
    const [a, b, c] = topology.neighbors[center];
    if (shape === "trigonal" && c !== undefined) this.planes.push({ center, a, b, c, least: 0, most: 0 });
  }

  private addContacts(a: number): void {
    const { elements } = this.graph;
    const steps = this.topology.stepsFrom(a, 3);
    for (let b = a + 1; b < elements.length; b++) {
      if ((steps.get(b) ?? 3) < 3) continue;
      const clearance = steps.has(b) ? CLEARANCE.threeBonds : CLEARANCE.more;
      const length = covalentRadius(elements[a]) + covalentRadius(elements[b]) + clearance;
      this.contacts.push({ a, b, length, weight: WEIGHTS.contact });
    }
  }

  private addTorsions(b: number, c: number): void {
    const { neighbors, shapes, orders } = this.topology;
    if ([b, c].some((atom) => shapes[atom] === "linear" || shapes[atom] === "crowded")) return;
    const paths = neighbors[b].flatMap((a) =>
      neighbors[c].filter((d) => a !== c && d !== b && a !== d).map((d) => ({ a, b, c, d })),
    );
    if (paths.length === 0) return;
    const trigonal = [b, c].filter((atom) => shapes[atom] === "trigonal").length;
    const order = orders[b].get(c);
    const isRigid = order === 2 || order === AROMATIC;
    const barrier = isRigid ? BARRIERS.double : trigonal === 2 ? BARRIERS.conjugated : BARRIERS.single;
    const weight = barrier / paths.length;
    for (const path of paths) {
      if (trigonal === 2) this.torsions.push({ ...path, fold: 2, sign: -1, weight });
      if (trigonal === 0) this.torsions.push({ ...path, fold: 3, sign: 1, weight });
    }

    const side = this.graph.sides.find((known) => known.b === b && known.c === c);
    const rotamer = side ? { path: side, degrees: side.cis ? 0 : 180 } : this.likelyRotamer(paths, trigonal);
    if (side) this.torsions.push({ ...side, fold: 1, sign: side.cis ? -1 : 1, weight: BARRIERS.side });
    if (!rotamer) return;
    // About a flat bond, one path settles all the others.
    for (const path of trigonal === 2 ? paths : [rotamer.path]) {
      const isAlike = (path.a === rotamer.path.a) === (path.d === rotamer.path.d);
      const length = this.span(path, isAlike ? rotamer.degrees : 180 - rotamer.degrees);
      const weight = isRigid || rotamer.degrees === CHAIR ? WEIGHTS.firmRotamer : WEIGHTS.rotamer;
      this.rotamers.push({ a: path.a, b: path.d, length, weight });
    }
  }

  /** A ring is flat or a chair. Elsewhere the largest groups lie opposite each other, which stretches a chain out. */
  private likelyRotamer(paths: Path[], trigonal: number): { path: Path; degrees: number } | undefined {
    const { topology } = this;
    const ring = ({ a, b, c, d }: Path): number => Math.max(topology.ringSize(a, b, c), topology.ringSize(b, c, d));
    const sizes = paths.map(ring);
    const smallest = Math.min(...sizes);
    if (Number.isFinite(smallest)) {
      // Where rings are fused, a and d must be in the same one.
      const path = paths.find(
        ({ a, b, d }, i) => sizes[i] === smallest && topology.stepsFrom(a, smallest - 3, b).has(d),
      );
      if (path && trigonal === 2) return { path, degrees: 0 };
      return path && trigonal === 0 && smallest === 6 ? { path, degrees: CHAIR } : undefined;
    }
    const bulk = (atom: number): number =>
      topology.neighbors[atom].reduce((sum, other) => sum + (this.graph.elements[other] === HYDROGEN ? 1 : 5), 0) +
      (this.graph.elements[atom] === HYDROGEN ? 0 : 1);
    const path = paths.reduce((best, next) =>
      bulk(next.a) + bulk(next.d) > bulk(best.a) + bulk(best.d) ? next : best,
    );
    return { path, degrees: 180 };
  }

  /** The distance between the ends of a path that has this dihedral angle. */
  private span({ a, b, c, d }: Path, dihedral: number): number {
    const angle = (end: number, center: number, other: number): number =>
      this.anglesAt[center].find((pair) => [pair.a, pair.b].every((atom) => atom === end || atom === other))?.degrees ??
      0;
    const first = this.topology.bondLength(a, b);
    const last = this.topology.bondLength(c, d);
    const along = this.topology.bondLength(b, c) - first * cosine(angle(a, b, c)) - last * cosine(angle(d, c, b));
    const p = first * sine(angle(a, b, c));
    const q = last * sine(angle(d, c, b));
    return Math.sqrt(along * along + p * p + q * q - 2 * p * q * cosine(dihedral));
  }
}

export const restraintsOf = (graph: StereoGraph): Restraints => new RestraintList(graph);
