// Writes the manual's tables of kinds and options from the engine's tables. With --check, fails if one is out of date.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { isLayered } from "../dist/engine/models/kind.js";
import { MODELS } from "../dist/engine/models/kinds.js";
import { optionTable } from "../dist/engine/models/options.js";

const code = (names) => names.map((name) => `\`${name}\``).join(", ");
const table = (header, rows) =>
  [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
const layered = Object.keys(MODELS).filter((name) => isLayered(MODELS[name]));

/** By page, what follows each of its `<!-- generated: NAME -->` lines. */
const TABLES = {
  "docs/models.md": {
    kinds: table(
      ["`kind`", "Model"],
      Object.entries(MODELS).map(([name, { summary }]) => [code([name]), summary]),
    ),
    options: table(
      ["Option", "Kinds", "Meaning"],
      optionTable().map(({ option, kinds, schema }) => [
        code([option]),
        `${kinds}` === `${layered}` ? "All that take graphs" : code(kinds),
        schema.description,
      ]),
    ),
  },
};

for (const [page, tables] of Object.entries(TABLES)) {
  const before = fs.readFileSync(page, "utf8");
  const filled = before.replace(
    /(<!-- generated: (\w+) -->\n\n)(\|.*\n)*/g,
    (_, mark, name) => `${mark}${tables[name]}\n`,
  );
  const format = ["format", `--stdin-file-path=${page}`];
  const after = execFileSync("node_modules/.bin/biome", format, { input: filled, encoding: "utf8" });
  if (!process.argv.includes("--check")) fs.writeFileSync(page, after);
  else if (after !== before) {
    console.error(`The tables in ${page} are out of date. Run "npm run openapi" and commit the result.`);
    process.exitCode = 1;
  }
}
