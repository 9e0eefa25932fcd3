// A stored model's training nodes, found by id in the graph that it answers on, and what other nodes read of them.

import type { Growth } from "../../graph/growth.js";
import { nodeSet } from "../../graph/whole.js";
import type { LabelsOf } from "../../network/given-input.js";
import { type Exact, type GrownNetwork, KeptLayers } from "../../network/kept-layers.js";
import { type KeptHops, KeptSpreading } from "../../network/kept-spreading.js";
import { holdsLabels, type Labels, labelWidth, unpackLabels } from "../../network/label-input.js";
import { storedSpec } from "../../network/model-file.js";
import { withLabels } from "../../network/network.js";
import { spreadsResiduals, unpackSpreading } from "../../network/spreading.js";
import type { Change } from "../../network/stale-rows.js";
import type { ModelOnGraph, StoredNetwork } from "../../network/stored-network.js";
import { type PlaceOf, placesAmong, unpackTrainingIds } from "../../network/training-nodes.js";
import type { TensorFile } from "../../storage/safetensors.js";
import type { GraphWithIds, IdTable } from "../dataset.js";
import { matchesFingerprint, unpackFingerprint } from "./fingerprint.js";

export const readsTargets = (file: TensorFile): boolean => spreadsResiduals(file) || holdsLabels(file);

interface TrainingNodes {
  ids: string[];
  /** In the dataset, or −1. */
  rows: Int32Array;
}

/** Nothing where the dataset's nodes only share their ids. */
export function findTrainingNodes(file: TensorFile, dataset: GraphWithIds): TrainingNodes | undefined {
  const spec = storedSpec(file);
  const ids = unpackTrainingIds(file);
  const table = dataset.ids(spec.task.nodeType);
  const rows = Int32Array.from(ids, (id) => table.rowOf(id));
  return matchesFingerprint(file, dataset, spec, rows) ? { ids, rows } : undefined;
}

export class ServedTargets {
  private readonly nodeType: string;
  private readonly places: Int32Array;
  /** By id, the places of the training nodes that the graph lacks. A question may add them. */
  private readonly absent = new Map<string, number>();
  private readonly spread?: KeptSpreading;
  private readonly labelled?: { labels: Labels; layers: KeptLayers };

  /** `blank` are the network's layers without labels. */
  constructor(
    network: StoredNetwork,
    private readonly blank: KeptLayers,
    { ids, rows }: TrainingNodes,
    { file, growing = false }: Pick<ModelOnGraph, "file" | "growing">,
  ) {
    const { data, graph, outputs, description } = network;
    const { nodeType } = description.spec.task;
    const { count } = nodeSet(data, nodeType);
    this.nodeType = nodeType;
    this.places = placesAmong(rows, count);
    for (const [place, row] of rows.entries()) if (row < 0) this.absent.set(ids[place], place);
    if (spreadsResiduals(file)) {
      const [spreading, values] = unpackSpreading(file, rows.length, outputs);
      this.spread = new KeptSpreading(graph, spreading, { nodeType, width: outputs, rows, values }, growing);
    }
    if (!holdsLabels(file)) return;
    const width = labelWidth(description.spec, outputs);
    const labels = { nodeType, width, rows, values: unpackLabels(file, rows.length, width) };
    const labelled = { ...withLabels(network, labels), bytes: 4 * (count + rows.length) * width };
    try {
      this.labelled = { labels, layers: new KeptLayers(labelled, growing) };
    } catch (error) {
      labelled.dispose();
      throw error;
    }
  }

  get bytes(): number {
    return this.places.byteLength + (this.spread?.bytes ?? 0) + (this.labelled?.layers.bytes ?? 0);
  }

  /** `ids` are those of the graph as a question has grown it. */
  placeOf(ids?: IdTable): PlaceOf {
    const { places, absent } = this;
    return (row) => (row < places.length ? places[row] : ((ids && absent.get(ids.idOf(row))) ?? -1));
  }

  /** The model's rows for nodes that it was not trained on. Call it inside a `tidy`. */
  exact(rows: Int32Array, placeOf: PlaceOf, growth?: Growth): Exact {
    const wanted = { [this.nodeType]: rows };
    return (this.labelled?.layers ?? this.blank).rows(wanted, growth, this.labelsOf(placeOf));
  }

  /** The network as those nodes are answered by it. Call it inside a `tidy`. */
  grown(placeOf: PlaceOf, growth?: Growth): GrownNetwork {
    return (this.labelled?.layers ?? this.blank).grown(growth, this.labelsOf(placeOf));
  }

  /** Adds the spread residuals to those nodes' outputs. Call it inside a `tidy`. */
  correct(rows: Int32Array, outputs: Float32Array[], placeOf: PlaceOf, growth?: Growth): void {
    this.spread?.correct(rows, outputs, placeOf, growth && this.changeBy(growth, placeOf));
  }

  /** What one such node's spread residual is made of, if residuals are spread. Call it inside a `tidy`. */
  hopsBehind(row: number, placeOf: PlaceOf, growth?: Growth): KeptHops | undefined {
    return this.spread?.hopsBehind(Int32Array.of(row), placeOf, growth && this.changeBy(growth, placeOf));
  }

  dispose(): void {
    this.labelled?.layers.dispose();
  }

  private labelsOf(placeOf: PlaceOf): LabelsOf | undefined {
    if (!this.labelled) return undefined;
    const { width, values } = this.labelled.labels;
    return (row) => {
      const place = placeOf(row);
      return place < 0 ? undefined : values.subarray(place * width, (place + 1) * width);
    };
  }

  private changeBy(growth: Growth, placeOf: PlaceOf): Change {
    const { nodeType, places } = this;
    const isAddedTrainingNode = (row: number): boolean => row >= places.length && placeOf(row) >= 0;
    return {
      counts: growth.counts,
      relations: this.blank.grownRelations(growth),
      inputs: { [nodeType]: Int32Array.from(growth.nodes[nodeType].keys()).filter(isAddedTrainingNode) },
    };
  }
}

/** Throws unless what the file holds of its training nodes fits a model of `outputs`. */
export function checkKnownTargets(file: TensorFile, outputs: number): void {
  if (!readsTargets(file)) return;
  const count = unpackTrainingIds(file).length;
  unpackFingerprint(file, count);
  if (spreadsResiduals(file)) unpackSpreading(file, count, outputs);
  if (holdsLabels(file)) unpackLabels(file, count, labelWidth(storedSpec(file), outputs));
}
