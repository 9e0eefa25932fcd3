import { expect, it } from "vitest";
import { withoutPaths } from "../../src/spec/without-paths.js";

it.each([
  ["ENOENT: no such file, open '/srv/my own data/ds_1/0.f32'", "ENOENT: no such file, open '0.f32'"],
  ["rename '/a/b/c' -> '/a/d'", "rename 'c' -> 'd'"],
  ["/srv/my data/ds_1/0.f32 is damaged: it has 3 bytes", "0.f32 is damaged: it has 3 bytes"],
  ["at run (file:///opt/nodewise/dist/run.js:3:1)", "at run (run.js:3:1)"],
  ["3 / 4 of the rows, and/or https://example.org/a/b", "3 / 4 of the rows, and/or https://example.org/a/b"],
])("leaves no path in %s", (text, wanted) => {
  expect(withoutPaths(text)).toBe(wanted);
});
