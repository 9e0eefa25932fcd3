import { expect, test } from "vitest";
import { withMoreOptions } from "../../src/web/more-options.js";

test("a corrected type keeps the types that More options gives other columns", () => {
  const joined = withMoreOptions(
    { nodes: { types: { zip: "category" } } },
    { nodes: { types: { age: "number" } } },
    {},
  );
  expect(joined).toEqual({ nodes: { types: { zip: "category", age: "number" } } });
});

test("a conflict names the field and both values", () => {
  const joined = withMoreOptions({ invalidRows: "skip" }, { invalidRows: "error" }, { "/invalidRows": "Bad rows" });
  expect((joined as Error).message).toContain('"Bad rows" is "skip", but More options sets it to "error"');
});
