// The manual's pages, and the commands, links and anchors in them.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const PAGES = [
  "README.md",
  ...fs
    .readdirSync(path.join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => path.join("docs", name)),
];

export const read = (page: string): string => fs.readFileSync(path.join(ROOT, page), "utf8");

/** The `sh` blocks. One that follows `<!-- not run: REASON -->` has that reason as `excuse`. */
export const commandsOf = (markdown: string): { code: string; excuse?: string }[] =>
  [...markdown.matchAll(/(?:<!-- not run: (.+) -->\s+)?^```(?:sh|bash|shell)\n([\s\S]*?)^```/gm)].map(
    ([, excuse, code]) => ({ code, excuse }),
  );

const proseOf = (markdown: string): string => markdown.replace(/^```[\s\S]*?^```/gm, "");

/** The targets of its links and images, less those with a scheme. */
export const linksOf = (markdown: string): string[] =>
  [...proseOf(markdown).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^\w+:/.test(link));

/** As GitHub makes them from headings. */
export const anchorsOf = (markdown: string): string[] =>
  [...proseOf(markdown).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
