import type { FastifyContextConfig } from "fastify";

/**
 * The `config` of a route that checks its own body, since Fastify cannot validate one that is binary or still arriving.
 * It shows `body` in the contract.
 */
export function describedBody(body: object): FastifyContextConfig {
  return { swaggerTransform: ({ schema, url }) => ({ url, schema: { ...schema, body } }) };
}
