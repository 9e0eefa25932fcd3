import { it } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { Params } from "../../../src/engine/ops/params.js";
import { onEveryBackend, tidily } from "../backends.js";
import { expectClose } from "../closeness.js";
import { Draws } from "../draws.js";
import { graphOf } from "../samplers/graphs.js";

const NEIGHBOURS = [[1, 2, 3], [0, 1], [], [2, 2]];
const sum = (values) => values.reduce((total, value) => total + value, 0);

onEveryBackend(() => {
  it(
    "gives the paper's formula, with one loop at each node and its heads averaged",
    tidily(() => {
      const graph = graphOf(NEIGHBOURS, 4);
      const params = new Params(2);
      const spec = { kind: "gatv2", layers: 1, hidden: 1, dropout: 0, heads: 1, outputHeads: 2 };
      const model = createModel(spec, { inputs: { a: 5 }, relations: graph.relations, outputs: 3 }, params);
      const x = new Draws(1).tensor(4, 5);
      const weights = (name) => params.variables.get(`convs.0.${name}`).arraySync();
      const mapped = (name) =>
        x
          .arraySync()
          .map((row) =>
            weights(`${name}.weight`).map((w, o) => weights(`${name}.bias`)[o] + sum(w.map((v, i) => v * row[i]))),
          );
      const left = mapped("lin_l");
      const right = mapped("lin_r");

      const expected = NEIGHBOURS.flatMap((others, v) => {
        const sources = [...others.filter((u) => u !== v), v];
        const heads = weights("att")[0].map((a, h) => {
          const joint = (u, c) => left[u][3 * h + c] + right[v][3 * h + c];
          const odds = sources.map((u) => Math.exp(sum(a.map((w, c) => w * Math.max(joint(u, c), 0.2 * joint(u, c))))));
          return a.map((_, c) => sum(sources.map((u, i) => odds[i] * left[u][3 * h + c])) / sum(odds));
        });
        return heads[0].map((value, c) => (value + heads[1][c]) / 2);
      });
      expectClose(forward(model, [graph], { a: x }).outputs.a, Float32Array.from(expected));
      params.dispose();
    }),
  );
});
