// The calls with which a release's server is filled. Each throws unless it went as planned.
export const ADMIN_KEY = "only-for-the-frozen-release";

export function clientOf(url) {
  async function send(method, route, body) {
    const isJson = body !== undefined && !(body instanceof FormData);
    const headers = { authorization: `Bearer ${ADMIN_KEY}`, ...(isJson && { "content-type": "application/json" }) };
    const reply = await fetch(url + route, { method, headers, body: isJson ? JSON.stringify(body) : body });
    if (!reply.ok) throw new Error(`${method} ${route}: ${await reply.text()}`);
    return reply.headers.get("content-type")?.includes("json") ? reply.json() : Buffer.from(await reply.arrayBuffer());
  }

  /** `files` holds each file's lines under `<part>.<extension>`. */
  function upload(fields, files) {
    const form = new FormData();
    for (const [key, value] of Object.entries(fields)) form.append(key, value);
    for (const [file, lines] of Object.entries(files))
      form.append(file.slice(0, file.lastIndexOf(".")), new Blob([`${lines.join("\n")}\n`]), file);
    return send("POST", "/v1/datasets", form);
  }

  async function ended(id, status) {
    const job = await send("GET", `/v1/jobs/${id}?wait=300`);
    if (job.status !== status) throw new Error(`A job is ${job.status}: ${JSON.stringify(job.error)}`);
    return job;
  }

  async function predict(model, request) {
    const { predictions } = await send("POST", `/v1/models/${model}/predict`, request);
    if (!predictions?.length || predictions.some(({ error }) => error))
      throw new Error(`${model} predicted ${JSON.stringify(predictions)}`);
    return predictions;
  }

  return { send, upload, ended, predict };
}
