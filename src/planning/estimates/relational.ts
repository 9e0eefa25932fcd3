// The size of a model that goes relation by relation. What it holds for a node is the mean over the types, by their counts.
import { stateWidth } from "../../spec/defaults/typed.js";
import type { ModelSpec } from "../../spec/job-spec.js";
import { sum } from "../../spec/sums.js";
import type { LayerSize, ModelSize } from "./model.js";

/** From this many relations between two types, sage applies them together, at a cost that follows their edges. */
export const MANY_RELATIONS = 32;

export interface RelationalFacts {
  inputs: { type: string; count: number; width: number; learned: boolean }[];
  /** As `typesByLayer` gives them. */
  types: string[][];
  relations: { src: string; dst: string }[];
  /** The outputs of a model that has a head. */
  head?: number;
}

export function relationalSize(model: ModelSpec, { inputs, types, relations, head }: RelationalFacts): ModelSize {
  const [state, nodes] = [stateWidth(model), sum(inputs.map(({ count }) => count))];
  const of = Object.fromEntries(inputs.map((own) => [own.type, own]));
  const perNode = (some: string[], floats: (type: string) => number): number =>
    sum(some.map((type) => of[type].count * floats(type))) / nodes;
  const mapsInput = model.skip || (model.kind === "rgcn" && new Set(inputs.map(({ width }) => width)).size > 1);
  const mapped = mapsInput ? inputs.filter(({ width, learned }) => !learned || width !== state) : [];
  const maps = sum(mapped.map(({ width }) => (width + 1) * state)) + (model.skip && head ? (state + 1) * head : 0);

  const layers = Array.from({ length: model.layers }, (_, i): LayerSize => {
    const last = i === model.layers - 1;
    const widthOf = (type: string): number => (i > 0 || mapsInput ? state : of[type].width);
    const outputs = last && !model.skip ? (head ?? state) : state;
    const into = model.kind === "mlp" ? [] : relations.filter(({ dst }) => types[i + 1].includes(dst));
    const [senders, receivers] = [into.map(({ src }) => src), into.map(({ dst }) => dst)];
    const selves = sum(types[i + 1].map((type) => (widthOf(type) + 1) * outputs));
    // A destination holds its own row and each relation's mean, or with skips those, their copies and their gradients.
    // Relations that are applied together hold a mean and a message, and their gradients, for at most each edge.
    const between = new Map<string, number>();
    for (const { src, dst } of into) between.set(`${src}.${dst}`, (between.get(`${src}.${dst}`) ?? 0) + 1);
    const apart = into.filter(
      ({ src, dst }) => model.kind !== "sage" || (between.get(`${src}.${dst}`) ?? 0) < MANY_RELATIONS,
    );
    const gathered =
      perNode(types[i + 1], widthOf) + sum(apart.map(({ src, dst }) => perNode([dst], () => widthOf(src))));
    const size = {
      inputs: perNode(types[i], widthOf),
      outputs,
      weights: selves + sum(senders.map(widthOf)) * outputs,
      source: i === 0 && mapsInput ? perNode(types[0], (type) => of[type].width + 2 * state) : 0,
      destination: (model.skip ? 3 : 1) * gathered + 2 * outputs,
      edge: apart.length < into.length ? 2 * (Math.max(...types[i].map(widthOf)) + outputs) : 0,
      passing: model.skip ? gathered : 0,
    };
    if (model.kind === "rgcn") {
      const [matrix, { bases }] = [widthOf(types[i][0]) * outputs, model];
      const ofRelations = bases ? bases * (matrix + relations.length) : relations.length * matrix;
      return { ...size, weights: matrix + outputs + ofRelations };
    }
    if (model.kind !== "gat") return size;
    const projected = last ? model.outputHeads * outputs : outputs;
    const [sent, received] = [senders, receivers].map((ends) => 2 * perNode(ends, () => projected));
    return {
      ...size,
      weights: selves + sum([...senders, ...receivers].map((type) => widthOf(type) + 1)) * projected,
      source: size.source + sent,
      destination: size.destination + 2 * received,
      passing: size.passing + sent / 2 + received,
    };
  });
  return { layers, weights: maps + sum(layers.map(({ weights }) => weights)), initial: mapsInput ? state : 0 };
}
