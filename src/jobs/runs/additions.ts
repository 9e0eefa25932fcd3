// From a request's `add`, in the user's ids, to a growth of the stored graph, by the rules that its upload followed.

import { AddedEdges } from "../../datasets/base/added-edges.js";
import type { NodeIds, OpenDataset } from "../../datasets/store/open.js";
import { checkColumns, givenNumbers } from "../../engine/features/given-cells.js";
import { mapTypes } from "../../engine/graph/block.js";
import type { NodeSet, Relation } from "../../engine/graph/data.js";
import type { AddedEdge, GivenNode, Growth } from "../../engine/graph/growth.js";
import { type Graph, wholeGraph } from "../../engine/graph/whole.js";
import type { Subject } from "../../engine/tasks/predictor.js";
import { meansMissing } from "../../spec/cells.js";
import { isRelation } from "../../spec/defaults/look-up.js";
import type { Additions, GrowthRules } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import { columnsOf, inheritAddedTimes, parentNamed, storedParentIs } from "./added-references.js";

type NodeRequest = NonNullable<Additions["nodes"]>[number];
type EdgeRequest = NonNullable<Additions["edges"]>[number];

function link(added: Map<number, AddedEdge[]>, edge: AddedEdge, destination: number): void {
  if (!added.get(destination)?.push(edge)) added.set(destination, [edge]);
}

/** A type's stored ids, followed by new ones. */
class GrownIds implements NodeIds {
  private readonly rows = new Map<string, number>();
  private readonly ids: string[] = [];

  constructor(
    private readonly stored: NodeIds,
    private readonly storedCount: number,
  ) {}

  get count(): number {
    return this.storedCount + this.ids.length;
  }

  idOf(row: number): string {
    return row < this.storedCount ? this.stored.idOf(row) : this.ids[row - this.storedCount];
  }

  rowOf(id: string): number {
    return this.rows.get(id) ?? this.stored.rowOf(id);
  }

  add(id: string): number {
    this.rows.set(id, this.count);
    return this.storedCount + this.ids.push(id) - 1;
  }
}

/** A dataset with one question's additions. */
export class GrownDataset {
  readonly growth: Growth;
  private readonly grownIds: Record<string, GrownIds>;
  private readonly types: Record<string, NodeSet>;
  private readonly relations: Relation[];
  private readonly graph: Graph;
  private readonly added: AddedEdges[] = [];
  /** By reference and new row, its parent. */
  private readonly parents = new Map<string, number>();

  constructor(
    dataset: OpenDataset,
    { nodes = [], edges = [] }: Additions,
    private readonly rules: GrowthRules,
    private readonly subject: Subject,
  ) {
    this.types = Object.fromEntries(dataset.graph.nodeTypes.map((own) => [own.name, own]));
    this.relations = dataset.graph.relations;
    this.graph = wholeGraph(dataset.graph);
    this.grownIds = mapTypes(this.types, ({ count }, type) => new GrownIds(dataset.ids(type), count));
    const given = mapTypes(this.types, () => new Map<number, GivenNode>());
    const byRelation = (): Growth["edges"] => this.relations.map(() => new Map());
    this.growth = { counts: {}, nodes: given, edges: byRelation(), merged: byRelation() };
    for (const [i, node] of nodes.entries()) this.addNode(node, `/add/nodes/${i}`);
    for (const [i, edge] of edges.entries()) this.addEdge(edge, `/add/edges/${i}`);
    for (const [i, node] of rules.keys ? nodes.entries() : []) this.addReferences(node, `/add/nodes/${i}`);
    inheritAddedTimes(dataset.graph, this.growth);
    this.growth.counts = mapTypes(this.grownIds, ({ count }) => count);
  }

  ids(type: string): NodeIds {
    return this.grownIds[type];
  }

  private addNode(node: NodeRequest, pointer: string): void {
    const { id, type = this.subject.nodeType, values = {} } = node;
    if (!Object.hasOwn(this.types, type)) {
      const detail = `There is no node type "${type}". The dataset has "${Object.keys(this.types).join('", "')}".`;
      throw unworkable("unknown-node-type", `${pointer}/type`, detail);
    }
    const { keys = {}, ignored } = this.rules;
    const links = this.relations.flatMap((relation) =>
      relation.reference && relation.src === type ? columnsOf(relation, keys) : [],
    );
    checkColumns(this.types[type], values, pointer, [...ignored, ...(keys[type] ?? []), ...links]);
    const ids = this.grownIds[type];
    const given = this.growth.nodes[type];
    const row = ids.rowOf(id);
    if (given.has(row)) {
      const detail = `Node "${id}" is also at ${given.get(row)?.pointer}. Give all its values in one place.`;
      throw unworkable("duplicate-node", `${pointer}/id`, detail);
    }
    given.set(row < 0 ? ids.add(id) : row, { values, pointer });
  }

  /** Comes after all the nodes, since a row may name a parent that follows it. */
  private addReferences({ id, type = this.subject.nodeType, values = {} }: NodeRequest, pointer: string): void {
    const { keys = {}, dropsUnknown } = this.rules;
    const child = this.ids(type).rowOf(id);
    for (const [r, relation] of this.relations.entries()) {
      if (relation.src !== type) continue;
      const isSent = columnsOf(relation, keys).some((column) => Object.hasOwn(values, column));
      const named = isSent || child >= this.types[type].count ? parentNamed(relation, keys, id, values) : undefined;
      if (named === undefined) continue;
      const parent = this.ids(relation.dst).rowOf(named);
      if (parent >= 0) this.refer(r, child, parent, pointer);
      else if (!dropsUnknown && !meansMissing(named)) {
        const detail = `"${relation.name}" is "${named}", which is not in "${relation.dst}" or in add.nodes. Add it there, or correct the key.`;
        throw unworkable("unknown-nodes", `${pointer}/values`, detail);
      }
    }
  }

  /** A row has one parent for each reference, and a stored row keeps the one that it has. */
  private refer(r: number, child: number, parent: number, pointer: string): void {
    const relation = this.relations[r];
    const isStored = child < this.types[relation.src].count;
    const earlier = this.parents.get(`${r} ${child}`);
    if (isStored ? storedParentIs(relation, child, parent) : earlier === parent) return;
    if (isStored || earlier !== undefined) {
      const row = `The row "${this.ids(relation.src).idOf(child)}" of "${relation.src}"`;
      const detail = isStored
        ? `${row} is stored, so its "${relation.name}" cannot change here. Give the row a new id, or upload it onto a base.`
        : `${row} is given two values of "${relation.name}". Keep one.`;
      throw unworkable("invalid-value", pointer, detail);
    }
    this.parents.set(`${r} ${child}`, parent);
    link(this.growth.edges[r], { source: child, weight: 0, given: { values: {}, pointer } }, parent);
  }

  private relationOf({ relation = this.subject.relation }: EdgeRequest, pointer: string): number {
    const uploaded = [...this.relations.keys()].filter((r) => !this.rules.addedRelations.includes(r));
    const found =
      relation === undefined
        ? uploaded
        : [...this.relations.keys()].filter((r) =>
            typeof relation === "string"
              ? this.relations[r].name === relation
              : isRelation(this.relations[r], relation),
          );
    if (found.length === 1) return found[0];
    const known = uploaded.map((r) => this.relations[r]).map(({ src, name, dst }) => JSON.stringify([src, name, dst]));
    const fault =
      relation === undefined
        ? "The edge does not say which relation it is in."
        : `The dataset has ${found.length > 1 ? "more than one" : "no"} relation ${JSON.stringify(relation)}.`;
    throw unworkable("unknown-relation", `${pointer}/relation`, `${fault} Set "relation" to ${known.join(" or ")}.`);
  }

  private addEdge(edge: EdgeRequest, pointer: string): void {
    const r = this.relationOf(edge, pointer);
    const relation = this.relations[r];
    const { values = {} } = edge;
    checkColumns(relation, values, pointer, this.rules.ignored);
    const ends = (["src", "dst"] as const).map((end) => ({ end, id: edge[end], type: relation[end] }));
    const unknown = ends.find(({ id, type }) => this.ids(type).rowOf(id) < 0 && !this.rules.created.includes(type));
    if (unknown && this.rules.dropsUnknown) return;
    if (unknown) {
      const where = this.relations.length > 1 ? `a node of type "${unknown.type}" in` : "in";
      const detail = `"${unknown.id}" is not ${where} the dataset or in add.nodes. ${this.wayToKnow(unknown)}`;
      throw unworkable("unknown-nodes", `${pointer}/${unknown.end}`, detail);
    }
    const [source, destination] = ends.map(({ id, type }) => this.rowOrNew(type, id, pointer));
    if (relation.reference) {
      this.refer(r, source, destination, pointer);
      return;
    }
    const column = relation.weight;
    const weight = (column !== undefined && givenNumbers({ column, value: values[column], pointer }, 1)?.[0]) || 0;
    const mirrored = this.rules.undirected && relation.src === relation.dst;
    this.added[r] ??= new AddedEdges(relation, this.graph.relations[r], this.rules);
    const given = { values, pointer };
    const outcome = this.added[r].add(source, destination, given);
    if (outcome === "mirror") return;
    const lists = outcome === "merged" ? this.growth.merged : this.growth.edges;
    link(lists[r], { source, weight, given }, destination);
    if (mirrored && source === destination) return;

    // A reverse that the import made follows its relation. One that was uploaded gets only what is sent for it.
    const back = this.relations.findIndex((own) =>
      isRelation(own, [relation.dst, relation.reverse ?? "", relation.src]),
    );
    const derived = [r, back].some((own) => this.rules.addedRelations.includes(own));
    if (mirrored || derived) link(lists[mirrored ? r : back], { source: destination, weight, given }, source);
  }

  /** A node without a `type` takes that of the nodes asked about, which is easily overlooked. */
  private wayToKnow({ id, type }: { id: string; type: string }): string {
    const taken = this.subject.nodeType;
    const node = this.growth.nodes[taken].get(this.ids(taken).rowOf(id));
    if (!node) return "Add it there, or correct the id.";
    return `The one at ${node.pointer} is of type "${taken}". Add one with "type": "${type}", or correct the id.`;
  }

  private rowOrNew(type: string, id: string, pointer: string): number {
    const known = this.ids(type).rowOf(id);
    if (known >= 0) return known;
    const row = this.grownIds[type].add(id);
    this.growth.nodes[type].set(row, { values: {}, pointer });
    return row;
  }
}
