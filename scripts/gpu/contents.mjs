// Which files the check needs, as paths from the root.
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./programs.mjs";

export const SUITE_FOLDERS = ["test/engine", "test/jobs/runs"];
/** The launcher takes these from a checkout, when there is one. */
export const SOURCES = [
  "src",
  "native",
  "test",
  "bench",
  "scripts",
  "package.json",
  "tsconfig.json",
  "vitest.config.ts",
];
/** What compiles an edited source. */
const TOOLS = ["typescript", "@types/node", "node-addon-api", "node-api-headers"];
/** The tests of models of bonds read SMILES. It is loaded by `require`, which the search for imports does not see. */
const REQUIRED = ["@rdkit/rdkit"];
/** Never loaded: source maps, a compiler of CSS, OpenChemLib's extras, and builds for browsers and other runtimes. */
const UNUSED =
  /\.(map|md)$|\/lightningcss-|\/bare-[^/]+\/prebuilds\/|\/openchemlib\/dist\/(resources\.json|.*\.debug\.js)$|\/@tensorflow\/[^/]+\/dist\/(?!tf-[\w-]+\.node\.js$)/;

const exists = (file) => fs.existsSync(path.join(ROOT, file));
const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");

export function filesUnder(place) {
  if (!fs.statSync(path.join(ROOT, place)).isDirectory()) return [place];
  // What releases stored is megabytes that no suite here reads.
  if (place === "test/releases") return [];
  const names = fs.readdirSync(path.join(ROOT, place)).filter((name) => !/^(node_modules|__pycache__)$/.test(name));
  return names.sort().flatMap((name) => filesUnder(path.join(place, name)));
}

/** The declared packages that the suites reach. Optional peers, such as the tensorflow backend's, are left out. */
function importedPackages() {
  const files = new Set(SUITE_FOLDERS.flatMap(filesUnder).filter((file) => file.endsWith(".ts")));
  const names = new Set();
  for (const file of files) {
    const text = read(file).replace(/^import type [^;]+;/gm, "");
    for (const [, target] of text.matchAll(/(?:from |import[ (])"([^"]+)"/g)) {
      const source = path.join(path.dirname(file), target.replace(/\.js$/, ".ts"));
      if (!target.startsWith(".")) names.add(/^(@[^/]+\/)?[^/]*/.exec(target)[0]);
      else if (exists(source)) files.add(source);
    }
  }
  const { dependencies, devDependencies } = JSON.parse(read("package.json"));
  return Object.keys({ ...dependencies, ...devDependencies }).filter((name) => names.has(name));
}

/** As Node looks for it. Nothing for another platform's optional package. */
function folderOf(name, from) {
  const folder = path.join(from, "node_modules", name);
  if (exists(folder)) return folder;
  return from === "." ? undefined : folderOf(name, path.dirname(from));
}

export function packageFiles() {
  const folders = new Set([...TOOLS, ...REQUIRED, ...importedPackages()].map((name) => folderOf(name, ".")));
  for (const folder of folders) {
    const { dependencies, optionalDependencies } = JSON.parse(read(`${folder}/package.json`));
    const needed = { ...dependencies, ...optionalDependencies };
    for (const found of Object.keys(needed).map((name) => folderOf(name, folder))) if (found) folders.add(found);
  }
  return [...folders]
    .sort()
    .flatMap(filesUnder)
    .filter((file) => !UNUSED.test(file));
}
