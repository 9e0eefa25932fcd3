// The dashboard's files. They are open to all and hold no data: the page asks the API for that, as any client does.
import { fileURLToPath } from "node:url";
import staticFiles from "@fastify/static";
import type { App } from "../services.js";

/** The same folder from src/ and from dist/. */
const BUNDLE = fileURLToPath(new URL("../../../dist/web", import.meta.url));

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** A plugin, so that its headers stay off the other routes. */
export async function dashboardRoutes(app: App): Promise<void> {
  app.addHook("onRequest", async (_, reply) => {
    reply.header("content-security-policy", POLICY).header("x-content-type-options", "nosniff");
  });
  await app.register(staticFiles, { root: BUNDLE, prefix: "/assets/", index: false });
  app.get("/", { schema: { hide: true } }, (_, reply) => reply.sendFile("index.html"));
}
