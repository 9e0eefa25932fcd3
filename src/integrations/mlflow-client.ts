import { unescape as decode } from "node:querystring";
import { proxiedFetch } from "../outbound/proxied-fetch.js";

/** A reply of the tracking server that is not a success. */
export class MlflowError extends Error {
  constructor(
    readonly status: number,
    /** MLflow's `error_code`. A proxy's reply has none. */
    readonly code: string | undefined,
    message: string,
  ) {
    super(message);
  }
}

/** MLflow's own order: a user and password before a token. */
function authorization(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const user = env.MLFLOW_TRACKING_USERNAME || decode(url.username);
  const password = env.MLFLOW_TRACKING_PASSWORD || decode(url.password);
  if (user && password) return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  const token = env.MLFLOW_TRACKING_TOKEN?.trim();
  if (token && !/^[ -~]+$/.test(token)) throw new Error("MLFLOW_TRACKING_TOKEN must be one line of ASCII characters.");
  return token ? `Bearer ${token}` : undefined;
}

/** MLflow's REST API. */
export class MlflowClient {
  readonly #fetch = proxiedFetch();
  readonly #base: string;
  readonly #headers: Record<string, string>;

  constructor(uri: string, env: NodeJS.ProcessEnv) {
    const url = URL.parse(uri);
    if (!url) throw new Error("MLFLOW_TRACKING_URI must be like https://host:5000.");
    const credentials = authorization(url, env);
    this.#base = `${url.origin}${url.pathname.replace(/\/+$/, "")}/api/2.0/mlflow/`;
    this.#headers = { "content-type": "application/json", ...(credentials && { authorization: credentials }) };
  }

  /** A POST of `body`, or a GET without one. */
  async call<Reply>(route: string, body: object | undefined, signal: AbortSignal): Promise<Reply> {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    const reply = await this.#fetch(this.#base + route, {
      ...request,
      headers: this.#headers,
      redirect: "manual",
      signal,
    });
    if (reply.ok) return (await reply.json()) as Reply;
    const fault = (await reply.json().catch(() => null)) as { error_code?: string; message?: string } | null;
    // A 5xx may describe MLflow's own database, and this message is shown to the job's project.
    const why = reply.status < 500 && fault?.message ? `: ${String(fault.message).slice(0, 300)}` : ".";
    const message = `MLflow answered ${reply.status} to ${route.split("?")[0]}${why}`;
    throw new MlflowError(reply.status, fault?.error_code, message);
  }
}
