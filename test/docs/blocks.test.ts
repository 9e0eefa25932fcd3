// Every fenced block of the manual is one that `npm run test:docs` runs or checks.
import { expect, test } from "vitest";
import { missingLines } from "./output.js";
import { blocksOf, PAGES, read } from "./pages.js";

test.each(PAGES)("%s has only examples, their output and diagrams", (page) => {
  const { strays, excuses } = blocksOf(read(page));
  expect(strays).toEqual([]);
  // The README's is the installation, which `npm run test:package` covers.
  expect(excuses).toHaveLength(page === "README.md" ? 1 : 0);
});

test("a block of another kind, or output with no example, is a stray", () => {
  const page = [
    "```text\norphan\n```",
    "```sh\nrun\n```\n\n```text\nshown\n```\n\n```text\nsecond\n```",
    "<!-- diagram -->\n\n```text\npicture\n```",
    "```\nunlabelled\n```",
    "- item\n\n  ```json\n  indented\n  ```",
    "~~~bash\ntildes\n~~~",
  ].join("\n\n");
  expect(blocksOf(page)).toEqual({
    examples: [{ language: "sh", code: "run\n", shown: "shown\n" }],
    excuses: [],
    strays: ["orphan", "second", "unlabelled", "indented", "tildes"],
  });
});

test("shown output may differ in numbers, ids and spaces, but not in words or their order", () => {
  const printed = "Job job_7fb35ba711eccba62169 ended\naccuracy   0.91  loss -1.5e-3\n";
  const same = ["Job ds_f3f090e0e673d7afebb9 ended", "Job job_… ended", "accuracy 0.5 loss 2", "accuracy … 2", "…"];
  const different = ["accuracy 0.91 error 2", "loss … accuracy", "ended … accuracy", "accuracy high"];
  expect(missingLines([...same, ...different].join("\n"), printed)).toEqual(different);
});
