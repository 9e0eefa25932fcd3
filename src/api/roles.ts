// The role that each route needs. It follows from the method and the route's pattern, so a new route is guarded as it
// is added, and never from the URL as sent, which has many spellings.
import type { Role } from "../spec/teams.js";

const OPEN = /^\/(|assets\/.*|healthz|readyz|openapi\.(json|yaml)|docs(\/.*)?|oip\/v2\/health\/(live|ready))$/;
const ADMINISTRATION = /^\/v1\/(keys|audit)(\/|$)/;
const PREDICTION = /^\/(v1\/models\/:\w+\/(predict|explain)|oip\/v2\/models\/.+\/infer)$/;

/** Undefined for a route that is open to all. Without a `route`, any key may learn that there is none. */
export function roleFor(method: string, route: string | undefined): Role | undefined {
  if (route === undefined) return "read";
  if (ADMINISTRATION.test(route)) return "admin";
  if (method === "GET" || method === "HEAD") return OPEN.test(route) ? undefined : "read";
  return method === "POST" && PREDICTION.test(route) ? "predict" : "write";
}

export function isChange(method: string, route: string | undefined): boolean {
  // A preview is for those who may upload, but stores nothing.
  if (route === "/v1/previews") return false;
  const role = roleFor(method, route);
  return role === "write" || (role === "admin" && method !== "GET" && method !== "HEAD");
}
