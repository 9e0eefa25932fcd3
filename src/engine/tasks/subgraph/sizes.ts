// The memory of a job whose examples each read a subgraph, from its dataset's report.

import { filterNamed } from "../../../spec/by-name.js";
import { findNodeType } from "../../../spec/defaults/look-up.js";
import { endsOf, featuresOf, typesRead } from "../../../spec/defaults/typed.js";
import { rareWidth, tableWidth } from "../../../spec/encodings.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import type { DatasetReport } from "../../../spec/report.js";
import { sum } from "../../../spec/sums.js";
import { mapTypes, relationKey } from "../../graph/block.js";
import type { MessageRelation } from "../../graph/direction.js";
import { readsEdges, typesByLayer } from "../../models/create.js";
import type { BlockSketch } from "../../models/trace.js";
import { traceModel } from "../../models/trace.js";
import { heardRelations } from "../../network/subgraph/layout.js";
import { pathsUpTo } from "../../network/subgraph/routes.js";
import { summaryLimits } from "../../network/subgraph/summary-fit.js";

/** An index entry's time, source, row and tie. Building the index takes as much again. */
const ENTRY_BYTES = 2 * 20;
/** The report does not tell how many windows, cycles and target values there will be, so these are typical. */
const MADE = { node: 8, past: 24, edge: 10, summed: 2 };

/** `seeds` are the rows of each of the task's types that a batch starts from. With `shared`, all have one time. */
function sketches(
  spec: TrainSpec,
  report: DatasetReport,
  relations: MessageRelation[],
  seeds: number,
  shared: boolean,
): BlockSketch[] {
  const counts = Object.fromEntries(report.nodeTypes.map(({ name, count }) => [name, count]));
  const ends = endsOf(spec.task);
  const within = (rows: number, type: string): number => Math.round(shared ? Math.min(rows, counts[type]) : rows);
  let rows = mapTypes(counts, (_, type) => within(seeds * ends.filter((end) => end === type).length, type));
  return (spec.sampler.fanouts ?? [])
    .toReversed()
    .map((fanout) => {
      const destinations = rows;
      const edges = relations.map(({ stored, dst, forward, backward }) => {
        // A node that is reached along an edge has more edges than the mean one.
        const isParent = backward && report.relations[stored].reference;
        const degree = isParent
          ? 1
          : (2 * (Number(forward) + Number(backward)) * report.relations[stored].count) / (counts[dst] || 1);
        return Math.round(destinations[dst] * (fanout < 0 ? degree : Math.min(fanout, degree)));
      });
      const added = mapTypes(counts, () => 0);
      for (const [r, { src }] of relations.entries()) added[src] += edges[r];
      rows = mapTypes(destinations, (count, type) => within(count + added[type], type));
      const nodes = mapTypes(rows, (sources, type) => ({ sources, destinations: destinations[type] }));
      return { nodes, edges, whole: true };
    })
    .reverse();
}

/** In bytes, as `TaskSizes.wholeBatch` gives them. */
export function subgraphBytes(
  spec: TrainSpec,
  report: DatasetReport,
  seeds: number,
  outputs: number,
  shared = false,
): { weights: number; step: number; kept: number } {
  const { model, features, task } = spec;
  const read = typesRead(task);
  const linking = { relations: report.relations, summaries: features.summaries ? [] : undefined };
  const relations = readsEdges(model) ? heardRelations(linking, model.direction, read) : [];
  const isSummarised = ({ stored }: MessageRelation): boolean =>
    Boolean(features.summaries && report.relations[stored].reference);
  const inputs: Record<string, number> = {};
  let embeddings = 0;
  let kept = 0;
  for (const type of typesByLayer(model, relations, read)[0]) {
    const { count, columns } = findNodeType(report, type, "/dataset");
    const { embedding = 0, columns: names } = featuresOf(spec, type);
    const chosen = filterNamed(columns, names);
    const counted = relations.filter((relation) => relation.dst === type && !isSummarised(relation));
    inputs[type] =
      embedding + tableWidth(chosen, features) + rareWidth(chosen, features) + MADE.node + MADE.past * counted.length;
    const limits = summaryLimits(report.relations, type, read);
    const paths = features.summaries && readsEdges(model) ? pathsUpTo(report.relations, type, limits.hops) : [];
    for (const [{ src }] of paths.slice(0, limits.paths)) {
      const children = findNodeType(report, src, "/dataset");
      const averaged = Math.min(
        limits.averaged,
        tableWidth(filterNamed(children.columns, featuresOf(spec, src).columns), {}),
      );
      inputs[type] += MADE.past + averaged * (1 + limits.lasts.length);
      kept += children.count * (ENTRY_BYTES + 4 * (averaged + MADE.summed));
    }
    embeddings += count * embedding;
  }
  const edgeInputs: Record<string, number> = {};
  for (const relation of relations) {
    const { count, columns } = report.relations[relation.stored];
    const width = tableWidth(filterNamed(columns, features.edgeColumns), features);
    edgeInputs[relationKey(relation)] = isSummarised(relation) ? 0 : width + MADE.edge;
    kept += count * (Number(relation.forward) + Number(relation.backward)) * (ENTRY_BYTES + 4 * Math.min(width, 8));
  }
  const blocks = sketches(spec, report, relations, seeds, shared);
  // A batch's inputs are held on the host, and as tensors.
  const nodeValues = sum(Object.entries(inputs).map(([type, width]) => blocks[0].nodes[type].sources * width));
  const edgeValues = sum(
    blocks.flatMap(({ edges }) => edges.map((count, r) => count * edgeInputs[relationKey(relations[r])])),
  );
  const shape = { inputs, relations, edgeInputs, outputs, read, headless: endsOf(task).length > 1 };
  return traceModel(model, shape, ({ weights, step }) => {
    const { tensors, edges } = step(blocks);
    return { weights: 4 * (weights + embeddings), step: tensors + edges + 8 * (nodeValues + edgeValues), kept };
  });
}
