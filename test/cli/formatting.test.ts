import fc from "fast-check";
import { expect, it } from "vitest";
import { progressLine } from "../../src/cli/progress.js";
import { predictionLines } from "../../src/cli/reports/predictions.js";
import { problemLines } from "../../src/cli/reports/problem.js";
import { importanceLines, scoreLines } from "../../src/cli/reports/scores.js";
import { figure, jsonLines, printable, shellWord, table } from "../../src/cli/terminal.js";

it("lets no control character through, and leaves JSON's meaning as it was", () => {
  const unit = fc.constantFrom(...'\x00\x07\x1b\r\n\x7f\x9b\u202e\u2028\\"aé🙂');
  const property = fc.property(fc.string({ unit }), (text) => {
    expect(printable(text)).toMatch(/^[ -~é🙂]*$/u);
    expect(
      JSON.parse(
        jsonLines({ [text]: text })
          .map(printable)
          .join("\n"),
      ),
    ).toEqual({ [text]: text });
  });
  fc.assert(property, { seed: 1 });
  expect(printable("é\x1b[2J")).toBe("é\\u001b[2J");
});

it("lines up columns after wide and combining characters", () => {
  const rows = [
    ["東京", "1"],
    ["e\u0301", "2"],
    ["abcde", "3"],
  ];
  expect(table(rows)).toEqual(["東京   1", "e\u0301      2", "abcde  3"]);
});

it("writes figures of any size, and words for a shell", () => {
  expect([0.81234, 0.00012345, 12.345678, 123456.7, null].map(figure).join(" ")).toBe(
    "0.8123 0.0001234 12.35 123457 -",
  );
  expect(["cora@1", "it's mine"].map(shellWord)).toEqual(["cora@1", "'it'\\''s mine'"]);
});

it("puts baselines under the test scores, with the job's metric first", () => {
  const metrics = { test: { loss: 0.5, acc: 0.8 } };
  expect(scoreLines({ metrics, baselines: { majority: { acc: 0.3, steps: 9 } } }, "acc")).toEqual([
    "                acc     loss",
    "model, test     0.8000  0.5000",
    "majority, test  0.3000  -       baseline: always the commonest class",
  ]);
  const untested = scoreLines({ metrics: { val: { acc: 0.8 } }, baselines: { majority: { acc: 0.3 } } });
  expect(untested.at(-1)).toMatch(/^majority, val /);
});

it("names the inputs that mattered, and no others", () => {
  const useless = { column: "noise", drop: 0 };
  const importance = [{ relation: "pays", drop: 0.5 }, { column: "tier", nodeType: "payer", drop: 0.25 }, useless];
  expect(importanceLines({ importance }).at(-1)).toMatch(/: the relation pays 0.5000, payer.tier 0.2500$/);
  expect(importanceLines({ importance: [useless] })).toEqual([]);
});

it("draws progress with a bar or without", () => {
  const state = {
    fraction: 0.25,
    epoch: 3,
    metrics: { train_loss: 1, val_acc: 0.5 },
    metric: "acc",
    secondsLeft: 120,
  };
  const words = "25%  epoch 3  loss 1.0000  val_acc 0.5000  up to 2 min left";
  expect(progressLine(state, false)).toBe(words);
  expect(progressLine(state, true)).toBe(`${"█".repeat(5)}${"░".repeat(15)} ${words}`);
});

it.each([
  [{ id: "a", label: "x", probabilities: { y: 0.1, x: 0.9 } }, ["id label probability", "a x 0.9000"]],
  [{ id: "a", labels: ["x", "y"] }, ["id labels", "a x, y"]],
  [{ id: "a", values: { homo: -0.24 } }, ["id homo", "a -0.2400"]],
  [{ src: "a", dst: "b", score: 2 }, ["src dst score", "a b 2.0000"]],
  [
    {
      id: "a",
      top: [
        { id: "b", score: 2 },
        { id: "c", score: 1 },
      ],
    },
    ["id rank partner score", "a 1 b 2.0000", "a 2 c 1.0000"],
  ],
])("tabulates %j", (prediction, lines) => {
  expect(predictionLines([prediction]).map((line) => line.replace(/ +/g, " "))).toEqual(lines);
});

it("lists a refusal's places, and names the flag for a field in its advice", () => {
  const errors = [3, 4].map((line) => ({ file: "edges.csv", line, detail: "Unknown." }));
  expect(problemLines({ title: "", status: 422, code: "x", detail: "Set unknownNodes.", errors })).toEqual([
    "nodewise: Set unknownNodes.",
    "  edges.csv line 3: Unknown.",
    "  edges.csv line 4: Unknown.",
    "On the command line, unknownNodes is --unknown-nodes.",
  ]);
});
