// As vitest's global set-up, it starts the servers that all browser tests share, and the mirror of their catalogue.
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { TestProject } from "vitest/node";
import { zip } from "../datasets/packing.js";
import type { DatabaseKind } from "../db/databases.js";
import { CHROMIUM, DATABASES } from "./databases.js";

declare module "vitest" {
  interface ProvidedContext {
    servers: Partial<Record<DatabaseKind, string>>;
  }
}

/** Serves a small graph as `cora`, whose checksum the catalogue does not pin, and 404 for every other entry. */
async function startMirror(tables: Record<"nodes" | "edges", string[]>): Promise<http.Server> {
  const archive = zip({ "nodes.csv": tables.nodes.join("\n"), "edges.csv": tables.edges.join("\n") });
  const mirror = http.createServer(({ url }, reply) => {
    if (url === "/cora_v2.zip") reply.writeHead(200, { "content-length": archive.length }).end(archive);
    else reply.writeHead(404).end();
  });
  await new Promise<void>((resolve) => mirror.listen(0, "127.0.0.1", resolve));
  return mirror;
}

export async function setup(project: TestProject): Promise<() => Promise<unknown>> {
  if (!CHROMIUM) console.warn("The dashboard's tests are skipped: there is no chromium on PATH.");
  // The tests' client needs the scratch folder as it loads, and an earlier set-up makes that.
  const { communities } = await import("../api/client.js");
  const { freshStorage } = await import("../db/databases.js");
  const { ServerProcess } = await import("../e2e/process.js");

  const mirror = await startMirror(communities(60));
  const settings = { NODEWISE_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}` };
  const started = await Promise.all(
    DATABASES.filter(({ isUsed }) => isUsed).map(async ({ kind }) => {
      const storage = await freshStorage(kind);
      return { kind, storage, server: await ServerProcess.start(storage, settings) };
    }),
  );
  project.provide("servers", Object.fromEntries(started.map(({ kind, server }) => [kind, server.client.url])));
  return () => {
    mirror.close().closeAllConnections();
    return Promise.all(started.map(({ server, storage }) => server.stop().then(storage.dispose)));
  };
}
