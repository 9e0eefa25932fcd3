import { expect, it, vi } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { Params } from "../../../src/engine/ops/params.js";
import { useBackend } from "../../../src/engine/tensor/use-backend.js";

it.each(["gat", "gatv2"])(
  "refuses stored weights of %s that lack its heads, before sizing anything by them",
  async (kind) => {
    await useBackend("js");
    const relations = [{ src: "node", name: "edge", dst: "node" }];
    const spec = { kind, layers: 1, hidden: 4, heads: 1, outputHeads: 256, dropout: 0 };
    const params = new Params({ "convs.0.bias": { shape: [3], values: new Float32Array(3) } });
    const constant = vi.spyOn(Params.prototype, "constant");
    try {
      expect(() => createModel(spec, { inputs: { node: 2 }, relations, outputs: 3 }, params)).toThrow("[768,2]");
      expect(constant).not.toHaveBeenCalled();
    } finally {
      constant.mockRestore();
      params.dispose();
    }
  },
);
