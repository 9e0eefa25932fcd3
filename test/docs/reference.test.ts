// The reference pages against the code that they describe.

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { withKinds } from "../../src/planning/schemas.js";
import { TrainRequest } from "../../src/spec/job-request.js";
import { ROOT, read } from "./pages.js";

/** Passed between our own processes. */
const INTERNAL = ["NODEWISE_LAUNCHER_STDOUT", "NODEWISE_LAUNCHER_STDERR", "NODEWISE_JOB_STDERR"];

const variablesIn = (text: string): Set<string> => new Set(text.match(/\bNODEWISE_[A-Z_]+\b/g));

test("the page of options has every variable in the source, and no other", () => {
  const files = fs.readdirSync(path.join(ROOT, "src"), { recursive: true, encoding: "utf8" });
  const source = files.flatMap((name) => (name.endsWith(".ts") ? [read(`src/${name}`)] : [])).join("\n");
  expect(variablesIn(`${read("docs/options.md")} ${INTERNAL.join(" ")}`)).toEqual(variablesIn(source));
});

test("the page on training names only fields that a job has", () => {
  const parts = withKinds(TrainRequest).properties;
  const named = [...read("docs/training.md").matchAll(/`([a-z]+)\.([a-zA-Z]+)`/g)];
  const otherNames = ["result", "nodewise", "convs", "lins"];
  const fields = named.filter(([, part]) => !otherNames.includes(part));
  expect(fields.length).toBeGreaterThan(20);
  const unknown = fields.filter(([, part, field]) => !parts[part]?.properties?.[field]);
  expect(unknown.map(([name]) => name)).toEqual([]);
});

test("the contributors' page has every test command", () => {
  const commands = Object.keys(JSON.parse(read("package.json")).scripts).filter((name) => name.startsWith("test:"));
  for (const command of commands) expect(read("docs/contributing.md")).toContain(`npm run ${command}`);
});
