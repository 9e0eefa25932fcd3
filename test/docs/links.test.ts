import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { anchorsOf, linksOf, PAGES, ROOT, read } from "./pages.js";

function resolves(page: string, link: string): boolean {
  const [file, anchor] = link.split("#");
  const target = file ? path.join(path.dirname(page), file) : page;
  return fs.existsSync(path.join(ROOT, target)) && (!anchor || anchorsOf(read(target)).includes(anchor));
}

test("every relative link and anchor resolves", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(read(page)).flatMap((link) => (resolves(page, link) ? [] : `${page}: ${link}`)),
  );
  expect(broken).toEqual([]);
});

test("a missing page or anchor does not", () => {
  expect(["nodes.md#targets", "nodes.md#absent", "absent.md"].map((link) => resolves("docs/fraud.md", link))).toEqual([
    true,
    false,
    false,
  ]);
});

test("the README lists every page", () => {
  expect(PAGES.filter((page) => page !== "README.md" && !linksOf(read("README.md")).includes(page))).toEqual([]);
});
