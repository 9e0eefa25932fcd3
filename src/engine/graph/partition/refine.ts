// Moves single nodes between parts: to bring the parts' weights within bounds, and to lower the cut.
import type { Adjacency } from "./adjacency.js";
import { GainHeap } from "./heap.js";
import { Tally } from "./tally.js";

/** The weight that each part may have. */
export interface Bounds {
  least: Int32Array;
  most: Int32Array;
}

const MOST_PASSES = 8;
/** A pass that saves a smaller share of the cut is the last. */
const WORTHWHILE = 0.002;
/** How often a pass may read the graph. Without a limit, a hub that is weighed after every move is quadratic. */
const READS_PER_PASS = 6;

/** Changes `partOf` in place. */
export class Refiner {
  private readonly graph: Adjacency;
  private readonly partOf: Int32Array;
  private readonly bounds: Bounds;
  private readonly weights: Int32Array;
  private readonly tally: Tally;
  private readonly heap: GainHeap;
  /** What `weigh` found: the best part or -1, and what moving there takes off the cut. */
  private target = -1;
  private gain = 0;
  private edgesRead = 0;

  constructor(graph: Adjacency, partOf: Int32Array, bounds: Bounds) {
    this.graph = graph;
    this.partOf = partOf;
    this.bounds = bounds;
    this.weights = new Int32Array(bounds.most.length);
    this.tally = new Tally(bounds.most.length);
    this.heap = new GainHeap(partOf.length);
    for (let node = 0; node < partOf.length; node++) this.weights[partOf[node]] += graph.nodeWeights[node];
  }

  /** Drains heavy parts, then fills light ones. With nodes of weight one, this meets any bounds that can be met. */
  balance(): void {
    const { weights } = this;
    const { least, most } = this.bounds;
    const heavy = (part: number) => weights[part] > most[part];
    const light = (part: number) => weights[part] < least[part];
    const roomy = (part: number) => weights[part] < most[part];
    const spare = (part: number) => weights[part] > least[part];
    if (weights.some((_, part) => heavy(part))) this.shift(heavy, roomy);
    if (weights.some((_, part) => light(part))) this.shift(spare, light);
  }

  /** Returns the weight of the edges that are still cut. */
  improve(): number {
    let cut = this.cut();
    for (let pass = 0; pass < MOST_PASSES && cut > 0; pass++) {
      const saved = this.climb();
      cut -= saved;
      if (saved <= WORTHWHILE * cut) break;
    }
    return cut;
  }

  private cut(): number {
    const { partOf } = this;
    const { offsets, neighbours, edgeWeights } = this.graph;
    let twice = 0;
    for (let node = 0; node < partOf.length; node++) {
      for (let edge = offsets[node]; edge < offsets[node + 1]; edge++) {
        if (partOf[neighbours[edge]] !== partOf[node]) twice += edgeWeights ? edgeWeights[edge] : 1;
      }
    }
    return twice / 2;
  }

  /** Moves the cheapest nodes from parts that give to parts that take, adjacent or not. */
  private shift(gives: (part: number) => boolean, takes: (part: number) => boolean): void {
    const { heap, partOf, weights } = this;
    const done = new Uint8Array(partOf.length);
    const weigh = (node: number) => this.weigh(node, takes);
    for (let node = 0; node < partOf.length; node++) if (gives(partOf[node])) heap.set(node, weigh(node));
    for (let taker = 0; heap.size > 0; ) {
      while (taker < weights.length && !takes(taker)) taker++;
      if (taker === weights.length) break;
      const node = heap.pop();
      if (!gives(partOf[node]) || !this.canLeave(node)) continue;
      if (weigh(node) < heap.gains[node]) {
        heap.set(node, this.gain);
        continue;
      }
      const target = this.target >= 0 ? this.target : taker;
      if (!this.fits(node, target)) continue;
      done[node] = 1;
      this.moveAndTell(node, target, done);
    }
    heap.clear();
  }

  /** A pass of Fiduccia and Mattheyses: makes the best moves even at a loss, then goes back to the lowest cut seen. */
  private climb(): number {
    const { heap, partOf } = this;
    const done = new Uint8Array(partOf.length);
    const patience = Math.max(50, partOf.length >> 6);
    this.edgesRead = 0;
    for (let node = 0; node < partOf.length; node++) {
      this.weigh(node);
      if (this.target >= 0) heap.set(node, this.gain);
    }
    const budget = READS_PER_PASS * this.edgesRead;
    // The moves since the lowest cut, as [node, the part that it left].
    const undo: [number, number][] = [];
    let [saved, mostSaved] = [0, 0];
    while (heap.size > 0 && undo.length < patience && this.edgesRead < budget) {
      const node = heap.pop();
      if (!this.canLeave(node)) continue;
      this.weigh(node);
      if (this.target < 0) continue;
      if (this.gain < heap.gains[node]) {
        heap.set(node, this.gain);
        continue;
      }
      saved += this.gain;
      if (saved < mostSaved) undo.push([node, partOf[node]]);
      else undo.length = 0;
      mostSaved = Math.max(mostSaved, saved);
      done[node] = 1;
      this.moveAndTell(node, this.target, done);
    }
    heap.clear();
    for (const [node, part] of undo) this.move(node, part);
    return mostSaved;
  }

  /** Finds the best adjacent part with room. Without one, the gain is that of moving to a part that is not adjacent. */
  private weigh(node: number, takes?: (part: number) => boolean): number {
    const { tally, weights, graph } = this;
    const own = this.partOf[node];
    tally.add(graph, node, this.partOf);
    let [target, strongest] = [-1, 0];
    for (let i = 0; i < tally.count; i++) {
      const part = tally.groups[i];
      const weight = tally.weightTo[part];
      if (part === own || weight < strongest || !this.fits(node, part) || (takes && !takes(part))) continue;
      if (weight === strongest && weights[part] >= weights[target]) continue;
      target = part;
      strongest = weight;
    }
    this.target = target;
    this.gain = strongest - tally.weightTo[own];
    this.edgesRead += graph.offsets[node + 1] - graph.offsets[node];
    tally.clear();
    return this.gain;
  }

  /** Neighbours in the heap get an upper bound on their new gain, which is checked when they reach the top. */
  private moveAndTell(node: number, target: number, done: Uint8Array): void {
    const { heap, partOf } = this;
    const { offsets, neighbours, edgeWeights } = this.graph;
    const source = partOf[node];
    this.move(node, target);
    for (let edge = offsets[node]; edge < offsets[node + 1]; edge++) {
      const other = neighbours[edge];
      if (done[other]) continue;
      const change = partOf[other] === source ? 2 : partOf[other] === target ? -1 : 1;
      if (heap.has(other)) heap.set(other, heap.gains[other] + change * (edgeWeights ? edgeWeights[edge] : 1));
      else if (change > 0) heap.set(other, Number.POSITIVE_INFINITY);
    }
  }

  private move(node: number, target: number): void {
    this.weights[this.partOf[node]] -= this.graph.nodeWeights[node];
    this.weights[target] += this.graph.nodeWeights[node];
    this.partOf[node] = target;
  }

  private canLeave(node: number): boolean {
    const own = this.partOf[node];
    return this.weights[own] - this.graph.nodeWeights[node] >= this.bounds.least[own];
  }

  private fits(node: number, part: number): boolean {
    return this.weights[part] + this.graph.nodeWeights[node] <= this.bounds.most[part];
  }
}
