import { describe, expect, it } from "vitest";
import { chooseBackend, type Demand, idleSettings } from "../../../src/engine/tensor/availability.js";
import { type Findings, gpusOf, lacking, probesOf } from "../../jobs/fakes/probes.js";

const tensorflow = { devices: [0] };
const noNvcc = lacking("No nvcc.");

describe("auto", () => {
  it.each<[string, Findings, string, string?]>([
    ["GPUs", { cuda: gpusOf(2), tensorflow }, "cuda"],
    ["a GPU that only TensorFlow can use", { cuda: noNvcc, tensorflow }, "cpu", "No nvcc."],
    ["a GPU that nothing can use", { cuda: noNvcc, tensorflow: { devices: [] } }, "cpu", "No nvcc."],
    ["a faulty GPU", { cuda: lacking("Failed adam.", "faulty"), tensorflow }, "cpu", "Failed adam."],
    ["no GPU", {}, "cpu"],
    ["no compiler", { cpu: lacking("No compiler.") }, "js", "No compiler."],
  ])("on a machine with %s", async (_, findings, name, warning?: string) => {
    const choice = await chooseBackend(probesOf(findings), { backend: "auto" });
    expect([choice.name, choice.warning]).toEqual([name, warning && expect.stringContaining(warning)]);
  });

  it("does not wait for TensorFlow where there is no GPU", async () => {
    const probes = { ...probesOf(), tensorflow: () => Promise.reject(new Error("It was asked.")) };
    expect((await chooseBackend(probes, { backend: "auto" })).name).toBe("cpu");
  });

  it("gives TensorFlow to a job that names it", async () => {
    const choice = await chooseBackend(probesOf({ cuda: noNvcc, tensorflow }), { backend: "tensorflow" });
    expect(choice).toEqual({ name: "tensorflow", devices: [0] });
  });

  it("leaves an earlier attempt's backend only where that is missing", async () => {
    const kept = await chooseBackend(probesOf({ cuda: gpusOf(1) }), { backend: "auto", lastBackend: "cpu" });
    const left = await chooseBackend(probesOf(), { backend: "auto", lastBackend: "cuda" });
    expect([kept.name, left.name]).toEqual(["cpu", "cpu"]);
  });
});

const oneFailed = { devices: [0], gpus: gpusOf(2).gpus.with(1, { ...gpusOf(2).gpus[1], reason: "Failed loss." }) };

it.each<[Demand, Findings, string, string]>([
  [{ backend: "cuda" }, {}, "backend-unavailable", "No driver."],
  [{ backend: "tensorflow" }, {}, "backend-unavailable", "Not installed."],
  [{ backend: "auto", device: 0 }, {}, "device-unavailable", "No driver."],
  [{ backend: "cuda", device: 2 }, { cuda: gpusOf(2) }, "device-unavailable", "Use 0 or 1"],
  [{ backend: "cuda", device: 1 }, { cuda: oneFailed }, "device-unavailable", "Failed loss."],
  [{ backend: "tensorflow", device: 0 }, { tensorflow: { devices: [] } }, "device-unavailable", "no such GPU"],
])("refuses %j", async (demand, findings, code, words) => {
  const problem = { status: 422, code, message: expect.stringContaining(words) };
  await expect(chooseBackend(probesOf(findings), demand)).rejects.toMatchObject(problem);
});

it.each([
  ["cuda", []],
  ["tensorflow", ["runtime.placement"]],
  ["cpu", ["runtime.device", "runtime.placement"]],
] as const)("warns of the settings that %s has no use for", async (backend, idle) => {
  const runtime = { backend, precision: "highest", device: 0, placement: "host" } as const;
  const choice = await chooseBackend(probesOf({ cuda: gpusOf(1), tensorflow }), runtime);
  expect(idleSettings(choice, runtime).map((warning) => warning.split(" ")[0])).toEqual(idle);
});
