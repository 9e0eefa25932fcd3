// The manual's pages, and the examples, links and anchors in them.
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

/** An `sh` or `js` block, and the output that the page shows after it. */
export interface Example {
  language: "sh" | "js";
  code: string;
  shown: string;
}

const FENCED = /(?:<!-- (.+) -->\s+)?^( *)(`{3,}|~{3,})(.*)\n([\s\S]*?)^\2\3/gm;

/**
 * Sorts a page's fenced blocks. `<!-- diagram -->` marks one that is only a picture, and `<!-- not run: REASON -->` one
 * that is excused. `strays` has the first line of each block that is none of these, no example and no example's output.
 */
export function blocksOf(markdown: string): { examples: Example[]; excuses: string[]; strays: string[] } {
  const examples: Example[] = [];
  const excuses: string[] = [];
  const strays: string[] = [];
  let previous: Example | undefined;
  for (const [, mark, indent, , language, body] of markdown.matchAll(FENCED)) {
    const code = body.replace(new RegExp(`^${indent}`, "gm"), "");
    const example = previous;
    previous = undefined;
    if (mark === "diagram") continue;
    if (mark?.startsWith("not run: ")) excuses.push(mark);
    else if (language === "sh" || language === "js") {
      previous = { language, code, shown: "" };
      examples.push(previous);
    } else if (language === "text" && example) example.shown = code;
    else strays.push(code.split("\n")[0]);
  }
  return { examples, excuses, strays };
}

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
