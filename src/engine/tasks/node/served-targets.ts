// A stored model's training nodes, found by id in the graph that it answers on.

import type { Growth } from "../../graph/growth.js";
import { spreadsResiduals, unpackSpreading } from "../../network/spreading.js";
import { type PlaceOf, placesAmong, unpackTrainingIds } from "../../network/training-nodes.js";
import type { TensorFile } from "../../storage/safetensors.js";
import type { IdTable } from "../dataset.js";

export class ServedTrainingNodes {
  /** Each training node's row in the graph, or −1. */
  readonly rows: Int32Array;
  private readonly places: Int32Array;
  /** By id, the places of those that the graph lacks. A question may add them. */
  private readonly absent = new Map<string, number>();

  constructor(file: TensorFile, ids: IdTable, count: number) {
    const trainingIds = unpackTrainingIds(file);
    this.rows = Int32Array.from(trainingIds, (id) => ids.rowOf(id));
    this.places = placesAmong(this.rows, count);
    for (const [place, row] of this.rows.entries()) if (row < 0) this.absent.set(trainingIds[place], place);
  }

  get bytes(): number {
    return this.rows.byteLength + this.places.byteLength;
  }

  /** `ids` are those of the graph as a question has grown it. */
  placeOf(ids?: IdTable): PlaceOf {
    const { places, absent } = this;
    return (row) => (row < places.length ? places[row] : ((ids && absent.get(ids.idOf(row))) ?? -1));
  }

  /** The training nodes among those that a question adds. */
  addedRows(growth: Growth, nodeType: string, placeOf: PlaceOf): Int32Array {
    return Int32Array.from(growth.nodes[nodeType].keys()).filter(
      (row) => row >= this.places.length && placeOf(row) >= 0,
    );
  }
}

/** Throws unless what the file holds of its training nodes fits a model of `outputs`. */
export function checkKnownTargets(file: TensorFile, outputs: number): void {
  if (spreadsResiduals(file)) unpackSpreading(file, unpackTrainingIds(file).length, outputs);
}
