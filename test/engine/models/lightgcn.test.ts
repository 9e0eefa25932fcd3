import { expect, it } from "vitest";
import type { Graph } from "../../../src/engine/graph/whole.js";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { Params } from "../../../src/engine/ops/params.js";
import { onEveryBackend, tidily } from "../backends.js";
import { expectClose } from "../closeness.js";
import { Draws } from "../draws.js";

const COUNTS = { user: 9, item: 7, tag: 3 };
const WIDTH = 4;
const COLUMNS = 2;

/** Equations 3 and 4 of the paper, on one column, with the types' nodes taken as those of one graph. */
function meanOfLayers({ relations }: Graph, start: Map<string, number>, layers: number): Map<string, number> {
  const edges = relations.flatMap(({ src, dst, offsets, sources }) =>
    Array.from(sources, (u, e) => [`${src} ${u}`, `${dst} ${offsets.findLastIndex((first) => first <= e)}`]),
  );
  const degree = (node: string) => edges.filter(([, to]) => to === node).length || 1;
  const states = [start];
  for (let layer = 0; layer < layers; layer++) {
    const next = new Map<string, number>();
    for (const [from, to] of edges)
      next.set(to, (next.get(to) ?? 0) + (states[layer].get(from) ?? 0) / Math.sqrt(degree(from) * degree(to)));
    states.push(next);
  }
  const mean = (node: string) => states.reduce((sum, state) => sum + (state.get(node) ?? 0), 0) / states.length;
  return new Map([...start.keys()].map((node) => [node, mean(node)]));
}

onEveryBackend(() => {
  it.each([1, 3])(
    "gives the paper's mean of %i layers, from embeddings, columns and their sum",
    tidily((layers: number) => {
      const draws = new Draws(2);
      const graph = draws.graph(COUNTS, [
        ["user", "buys", "item"],
        ["item", "bought_by", "user"],
        ["user", "follows", "user"],
        ["tag", "marks", "item"],
      ]);
      const embedded = { user: draws.tensor(COUNTS.user, WIDTH), item: draws.tensor(COUNTS.item, WIDTH) };
      const described = { item: draws.tensor(COUNTS.item, COLUMNS), tag: draws.tensor(COUNTS.tag, COLUMNS) };
      const params = new Params(0);
      const model = createModel(
        { kind: "lightgcn", layers, hidden: WIDTH, dropout: 0 },
        {
          inputs: { user: WIDTH, item: COLUMNS + WIDTH, tag: COLUMNS },
          learnedWidths: { user: WIDTH, item: WIDTH },
          relations: graph.relations,
          outputs: WIDTH,
          headless: true,
        },
        params,
      );
      expect([...params.variables.keys()].filter((name) => !name.startsWith("input."))).toEqual([]);
      const input = {
        user: embedded.user,
        item: { pieces: [{ table: described.item }, embedded.item] },
        tag: { table: described.tag },
      };
      const { outputs } = forward(model, Array(layers).fill(graph), input);

      const weights = Object.fromEntries([...params.variables].map(([name, values]) => [name, values.dataSync()]));
      const [embeddings, columns] = [embedded, described].map((tables) =>
        Object.fromEntries(Object.entries(tables).map(([type, table]) => [type, table.dataSync()])),
      );
      function first(type: string, v: number, c: number): number {
        let value = embeddings[type]?.[v * WIDTH + c] ?? weights[`input.${type}.bias`][c];
        const scale = type in embeddings ? 1 / Math.sqrt(COLUMNS) : 1;
        for (let k = 0; type in columns && k < COLUMNS; k++)
          value += scale * weights[`input.${type}.weight`][c * COLUMNS + k] * columns[type][v * COLUMNS + k];
        return value;
      }
      const nodes = Object.entries(COUNTS).flatMap(([type, count]) =>
        Array.from({ length: count }, (_, v) => ({ type, v })),
      );
      const expected = Array.from({ length: WIDTH }, (_, c) =>
        meanOfLayers(graph, new Map(nodes.map(({ type, v }) => [`${type} ${v}`, first(type, v, c)])), layers),
      );
      for (const [type, count] of Object.entries(COUNTS)) {
        const at = (i: number) => expected[i % WIDTH].get(`${type} ${Math.floor(i / WIDTH)}`) ?? Number.NaN;
        expectClose(
          outputs[type],
          Float32Array.from({ length: count * WIDTH }, (_, i) => at(i)),
          type,
        );
      }
      params.dispose();
    }),
  );
});
