// The recipe of the cpu addon.
import fs from "node:fs";
import path from "node:path";
import { announcing, compile, explainFailure, type Recipe, SOURCES, sourcesIn, targetOf } from "./compile.js";

const FLAGS = [
  "-std=c++17",
  "-O3",
  "-fPIC",
  "-pthread",
  "-fvisibility=hidden",
  "-fno-math-errno",
  "-fno-trapping-math",
  "-ffp-contract=fast",
];
export const LINK_FLAGS = [
  "-shared",
  "-pthread",
  ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : []),
];

/** The vector kernels are compiled once for each of these, and the addon picks one when it loads. */
const INSTRUCTION_SETS: Record<string, string[]> = {
  baseline: [],
  ...(process.arch === "x64" && {
    avx2: ["-mavx2", "-mfma", "-mbmi"],
    avx512: ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma", "-mbmi"],
  }),
};

function recipe(): Recipe {
  const extra = process.env.CXXFLAGS?.split(/\s+/).filter(Boolean) ?? [];
  const vectorUnits = Object.entries(INSTRUCTION_SETS).map(([name, flags]) => ({
    source: path.join(SOURCES, "cpu", "vector", "kernels.cc"),
    flags: [...FLAGS, `-DINSTRUCTION_SET=${name}`, ...flags, ...extra],
  }));
  return {
    name: "nodewise",
    compiler: process.env.CXX ?? "c++",
    units: [...vectorUnits, ...sourcesIn("cpu").map((source) => ({ source, flags: [...FLAGS, ...extra] }))],
    linkFlags: [...LINK_FLAGS, ...extra],
  };
}

export const addonPath = (): string => targetOf(recipe());

/** Builds the addon unless it is there. `reason` says why that was not possible. */
export async function buildAddon(onCompile = announcing("the native kernels")): Promise<{ reason?: string }> {
  const own = recipe();
  if (fs.existsSync(targetOf(own))) return {};
  onCompile();
  try {
    await compile(own);
    return {};
  } catch (error) {
    const missing = `no C++ compiler was found ("${own.compiler}"). Install one (Debian: apt install g++) or set CXX, then restart.`;
    const cause = explainFailure(own, error, missing);
    return { reason: `The native kernels are not built, so jobs run on the much slower js backend: ${cause}` };
  }
}
