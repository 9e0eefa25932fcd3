// GNNAutoScale's identities, for every model.

import * as tf from "@tensorflow/tfjs-core";
import { afterEach, describe, expect, it, vi } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward, selectState } from "../../../src/engine/models/forward.js";
import { wholeBlocks } from "../../../src/engine/network/layerwise.js";
import { Params } from "../../../src/engine/ops/params.js";
import { PartLayout } from "../../../src/engine/samplers/gas.js";
import { backend } from "../../../src/engine/tensor/active.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { Histories, type HistorySettings } from "../../../src/engine/training/drivers/histories.js";
import { MiniInference } from "../../../src/engine/training/drivers/mini-inference.js";
import type { ModelSpec } from "../../../src/spec/job-spec.js";
import { newFolder } from "../../datasets/uploads.js";
import { BACKENDS, CPU_BACKENDS, onEveryBackend } from "../backends.js";
import { expectClose } from "../closeness.js";
import { Draws, range } from "../draws.js";
import { MODEL_SPECS, NORMED_SPECS, smallSpec } from "../models/specs.js";

const [NODES, CLASSES] = [40, 3];

function setUp(
  spec: ModelSpec,
  parts: number,
  { sparse = false, ...settings }: Partial<HistorySettings> & { sparse?: boolean } = {},
) {
  const draws = new Draws(2);
  const graph = draws.graph({ a: NODES }, [["a", "aa", "a"]]);
  const input = { a: sparse ? draws.sparse(NODES, 5) : { table: draws.tensor(NODES, 5) } };
  const shape = { inputs: { a: 5 }, relations: graph.relations, outputs: CLASSES, graph: () => graph };
  const [params, otherParams] = [new Params(1), new Params(2)];
  const [model, other] = [params, otherParams].map((own) => createModel(spec, shape, own));
  const layout = new PartLayout(graph, "a", { parts, partOf: range(NODES).map((v) => (7 * v) % parts) });
  const histories = new Histories({ nodes: NODES, count: spec.layers, scratchFolder: newFolder(), ...settings });
  const outputs = new Float32Array(NODES * CLASSES);
  const take = (ids: Int32Array, rows: tf.Tensor) => {
    const values = rows.dataSync();
    for (const [i, id] of ids.entries()) outputs.set(values.subarray(i * CLASSES, (i + 1) * CLASSES), id * CLASSES);
  };
  const batch = (part: number, key?: number) => {
    const block = layout.block(Int32Array.of(part));
    const { ids = new Int32Array(), destinations } = block.nodes.a;
    const halo = histories.haloOf(layout.placesOf(ids), destinations);
    const rows = forward(model, Array(spec.layers).fill(block), selectState(input, block), key, { halo }).outputs.a;
    return { rows, ids: ids.subarray(0, destinations) };
  };
  return {
    variables: [...params.variables.values()],
    batch,
    whole: (key?: number) => forward(model, wholeBlocks(graph, spec.layers), input, key).outputs.a,
    /** With `stale`, of other weights. */
    miniInference(stale = false) {
      new MiniInference(graph, layout, 2, 1).run(stale ? other : model, input, histories, take);
      return outputs.slice();
    },
    sweep() {
      for (const { ids, rows } of Array.from(range(parts), (part) => batch(part))) take(ids, rows);
      return outputs.slice();
    },
    dispose() {
      for (const own of [histories, params, otherParams]) own.dispose();
    },
  };
}

function using(args: Parameters<typeof setUp>, check: (own: ReturnType<typeof setUp>) => void): void {
  tf.tidy(() => {
    const own = setUp(...args);
    check(own);
    own.dispose();
  });
}

afterEach(() => vi.unstubAllEnvs());

onEveryBackend(
  ({ name }) => {
    describe.each(name === "cpu" ? [...MODEL_SPECS, ...NORMED_SPECS] : MODEL_SPECS)("$kind with norm $norm", (spec) => {
      it("gives the whole graph's outputs by mini-inference", () => {
        for (const sparse of [false, true])
          using([spec, 5, { sparse }], ({ miniInference, whole }) => expectClose(miniInference(), whole().dataSync()));
      });

      it.each([false, true])("has full-batch training's loss and gradients with one part, sparse input %s", (sparse) =>
        using([spec, 1, { sparse }], ({ variables, batch, whole, miniInference }) => {
          miniInference(true);
          const targets = { kind: "cross-entropy", classes: range(NODES).map((v) => (v % 4) - 1), share: 0.1 } as const;
          const [got, wanted] = [() => batch(0, 9).rows, () => whole(9)].map((run) =>
            backpropagate(variables, targets, run),
          );
          expectClose(got.summary(), wanted.summary());
          for (const [i, gradient] of wanted.gradients.entries()) if (gradient) expectClose(got.gradients[i], gradient);
        }),
      );

      it("is exact by the sweep of its last layer's number, from stale histories", () =>
        using([spec, 5], ({ miniInference, sweep, whole }) => {
          miniInference(true);
          const [sweeps, exact] = [Array.from(range(spec.layers), sweep), whole().dataSync()];
          expect(sweeps[0].some((value, i) => Math.abs(value - exact[i]) > 1e-4)).toBe(spec.kind !== "mlp");
          expectClose(sweeps[spec.layers - 1], exact);
        }));
    });

    it.each([{ mostBytes: 0 }, { mostBytes: 0, poolSize: 1, bufferSize: 3 }, { poolSize: 2, bufferSize: 5 }])(
      "keeps histories with %j",
      (settings) => {
        const history = vi.spyOn(backend(), "history");
        for (const eager of [undefined, "1"]) {
          vi.stubEnv("SIMULATED_GPU_EAGER", eager);
          using([smallSpec("gcnii"), 5, settings], ({ miniInference, sweep, whole }) => {
            expectClose(miniInference(), whole().dataSync());
            expectClose(sweep(), whole().dataSync());
          });
        }
        expect(Boolean(history.mock.calls[0][1].folder)).toBe("mostBytes" in settings);
      },
    );
  },
  BACKENDS.filter((own) => own.name !== "cpu" || own === CPU_BACKENDS[0]),
);
