// GNNAutoScale's histories: every node's latest output of each layer but the last, by its place in the layout.

import type { Halo } from "../../models/forward.js";
import { memoryBytes } from "../../native/addon.js";
import { rowWidth } from "../../ops/rows.js";
import { backend } from "../../tensor/active.js";
import type { History, HistoryOptions } from "../../tensor/history.js";
import type { Tensor } from "../../tensor/tensor.js";

export interface HistorySettings extends Omit<HistoryOptions, "folder"> {
  nodes: number;
  /** How many there will be. */
  count: number;
  scratchFolder: string;
  /** If they would take more than this together, they are mapped files. */
  mostBytes?: number;
}

/** Inference also keeps the input map's result, under this in place of a layer's number. */
export const FIRST = -1;

export class Histories {
  private readonly byLayer = new Map<number, History>();

  constructor(private readonly settings: HistorySettings) {}

  push(layer: number, places: Int32Array, rows: Tensor): void {
    const history = this.byLayer.get(layer) ?? this.create(rowWidth(rows));
    this.byLayer.set(layer, history);
    history.push(places, rows);
  }

  pull(layer: number, places: Int32Array): ReturnType<History["pull"]> {
    const history = this.byLayer.get(layer);
    if (!history) throw new Error(`Layer ${layer} has no history yet.`);
    return history.pull(places);
  }

  /** For a block whose sources have these places. */
  haloOf(places: Int32Array, destinations: number): Halo {
    const inBatch = places.subarray(0, destinations);
    const halo = places.subarray(destinations);
    return {
      pull: (layer) => ({ ...this.pull(layer, halo), count: halo.length }),
      push: (layer, rows) => this.push(layer, inBatch, rows),
    };
  }

  dispose(): void {
    for (const history of this.byLayer.values()) history.dispose();
    this.byLayer.clear();
  }

  private create(width: number): History {
    const { nodes, count, scratchFolder, mostBytes = memoryBytes / 4, ...buffers } = this.settings;
    const folder = 4 * nodes * width * count > mostBytes ? scratchFolder : undefined;
    return backend().history([nodes, width], { ...buffers, folder });
  }
}
