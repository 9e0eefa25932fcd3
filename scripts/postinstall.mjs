// Compiles the native kernels of an installed package. It never fails: the first use tries again, and says why not.
import fs from "node:fs";

const has = (file) => fs.existsSync(new URL(file, import.meta.url));

// A checkout, such as the one that npm makes to install from git, leaves this to setup.mjs.
if (!has("setup.mjs") && has("../dist")) {
  const { buildAddon } = await import("../dist/engine/native/build.js");
  const { reason } = await buildAddon();
  if (reason) console.error(reason);
}
