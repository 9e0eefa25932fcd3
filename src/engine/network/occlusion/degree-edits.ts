// How the inputs that count a node's edges change when some of those are removed.

import { measureEntries } from "../../features/derivations.js";
import { type DegreeInput, degreeSums, relationOf } from "../../features/derive.js";
import { placedDerivations } from "../../features/typical-inputs.js";
import { mapTypes } from "../../graph/block.js";
import { readNumbers } from "../../graph/columns/cells.js";
import type { Growth } from "../../graph/growth.js";
import { nodeSet } from "../../graph/whole.js";
import { degreeGains } from "../given-input.js";
import type { StoredNetwork } from "../stored-network.js";
import type { Span } from "./column-spans.js";
import type { Connection, Connections } from "./connections.js";
import type { Edit } from "./editable-rows.js";
import type { ReceptiveField } from "./receptive-field.js";

interface Degree {
  input: DegreeInput;
  place: number;
  relation: number;
  /** By stored node, and by stored edge. */
  sums: Float64Array;
  weights?: Float64Array;
}

const encoded = (input: DegreeInput, total: number): number => measureEntries(input, Math.asinh(total))[0][1];

export class DegreeEdits {
  private readonly degrees: Record<string, Degree[]>;

  constructor(private readonly network: StoredNetwork) {
    const { data, features, description } = network;
    this.degrees = mapTypes(features, (_, type) =>
      placedDerivations(description.encoders[type]).flatMap(({ derivation: input, from: place }) => {
        if (input.kind !== "degree") return [];
        const relation = relationOf(data, input);
        const weights = input.weight === undefined ? undefined : readNumbers(data.relations[relation], input.weight);
        return [{ input, place, relation, weights, sums: degreeSums(data, nodeSet(data, type), input) }];
      }),
    );
  }

  get hasAny(): boolean {
    return Object.values(this.degrees).some(({ length }) => length > 0);
  }

  /** Gives, by type, the edits of the field's nodes that go with removing some connections. */
  editor(
    field: ReceptiveField,
    connections: Connections,
    growth: Growth,
  ): (removed: Connection[]) => Record<string, Edit[]> {
    const { data, description } = this.network;
    const gains = mapTypes(this.degrees, (degrees) => degrees.map(({ input }) => degreeGains(data, growth, input)));
    return (removed) =>
      mapTypes(this.degrees, (degrees, type) => {
        const spans = new Map<number, Span[]>();
        for (const [d, { input, place, relation, sums, weights }] of degrees.entries()) {
          const losses = new Map<number, number>();
          for (const edges of connections.storedEdges(removed).filter((lost) => lost.relation === relation)) {
            const row = input.end === "in" ? edges.destination : edges.source;
            const loss = weights ? connections.weight(edges, weights) : connections.count(edges);
            losses.set(row, (losses.get(row) ?? 0) + loss);
          }
          for (const [row, loss] of losses) {
            const node = field.placeOf(type, row);
            if (node < 0) continue;
            const total = (sums[row] ?? 0) + (gains[type][d].get(row) ?? 0);
            // A row that was scaled as a whole tells by how much.
            const scale = description.encoders[type].perRow
              ? field.features[type].valueAt(node, place) / encoded(input, total) || 1
              : 1;
            const values = Float32Array.of(scale * encoded(input, total - loss));
            spans.set(node, [...(spans.get(node) ?? []), { from: place, values }]);
          }
        }
        return Array.from(spans, ([node, edited]) => ({ node, spans: edited })).sort((a, b) => a.node - b.node);
      });
  }
}
