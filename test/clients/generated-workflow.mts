// A user's program, on the types that openapi-typescript makes. generated.client.ts compiles it beside them.
import createClient from "openapi-fetch";
import type { components, paths } from "./nodewise.js";

function unwrap<T>({ data, error }: { data?: T; error?: components["schemas"]["Problem"] }): T {
  if (data === undefined) throw new Error(`${error?.code}: ${error?.detail}`);
  return data;
}

export async function workflow(baseUrl: string, nodes: string, edges: string) {
  const client = createClient<paths>({ baseUrl });
  const dataset = unwrap(
    await client.POST("/v1/datasets", {
      body: { name: "typed", nodes, edges },
      bodySerializer(parts) {
        const form = new FormData();
        for (const [key, text] of Object.entries(parts)) {
          if (key === "name") form.append(key, String(text));
          else form.append(key, new Blob([String(text)]), `${key}.csv`);
        }
        return form;
      },
    }),
  );
  const job = unwrap(
    await client.POST("/v1/jobs", {
      params: { query: { wait: 100 } },
      body: { dataset: dataset.id, seed: 0, model: { kind: "sage" }, stop: { epochs: 40 }, baselines: false },
    }),
  );
  if (!("result" in job) || !job.result?.model) throw new Error(`No model: ${JSON.stringify(job)}`);
  const params = { path: { ref: job.result.model } };
  const { predictions } = unwrap(
    await client.POST("/v1/models/{ref}/predict", { params, body: { nodes: ["n0", "n1", "n2"] } }),
  );
  const labels: (string | undefined)[] = predictions.map(({ label }) => label);

  // @ts-expect-error: the types refuse what the server refuses.
  const { error } = await client.POST("/v1/models/{ref}/predict", { params, body: { nodes: [0] } });
  return { nodes: dataset.counts?.nodes, status: job.status, labels, refusal: error?.code };
}
