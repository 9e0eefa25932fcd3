import { ROOT } from "./programs.mjs";

/** Builds the tests' simulated GPU if it can, and returns the settings that select it. */
export async function buildSimulation() {
  // Its recipe is TypeScript that is no part of dist/.
  const { createViteServer } = await import("vitest/node");
  const server = { middlewareMode: true, ws: false, watch: null };
  const vite = await createViteServer({ root: ROOT, configFile: false, server, optimizeDeps: { noDiscovery: true } });
  try {
    const { setup, simulatedGpu } = await vite.ssrLoadModule("/test/native/simulated-gpu.ts");
    await setup();
    return simulatedGpu();
  } finally {
    await vite.close();
  }
}
