import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { compile, type Recipe, targetOf } from "../../src/engine/native/compile.js";

/** The library's path, for NODEWISE_CUBLAS beside the simulated GPU. */
export async function faultyCublas(): Promise<string> {
  const recipe: Recipe = {
    name: "faulty-cublas",
    compiler: process.env.CXX ?? "c++",
    units: [{ source: fileURLToPath(new URL("faulty_cublas.cc", import.meta.url)), flags: ["-fPIC"] }],
    linkFlags: ["-shared", "-ldl"],
  };
  if (!fs.existsSync(targetOf(recipe))) await compile(recipe);
  return targetOf(recipe);
}
