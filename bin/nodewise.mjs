#!/usr/bin/env node
// The command runs in this process, so that signals and exit codes need no relay.
import fs from "node:fs";

let dist = new URL("../dist/", import.meta.url);
if (!fs.existsSync(new URL("cli/main.js", dist))) {
  try {
    const { buildOnFirstUse } = await import("../scripts/first-use.mjs");
    dist = await buildOnFirstUse();
  } catch (error) {
    const advice = error.code === "ERR_MODULE_NOT_FOUND" ? '. In a checkout, run "npm run build".' : "";
    console.error(`nodewise: Its sources could not be compiled: ${error.message}${advice}`);
    process.exit(1);
  }
}
await import(new URL("cli/main.js", dist));
