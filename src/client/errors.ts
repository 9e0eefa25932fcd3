import type { ProblemBody } from "../spec/problem-reply.js";

/** The server refused a request. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(readonly problem: ProblemBody) {
    super(problem.detail);
  }
}

/** No reply came. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
}

/** A proxy's refusal is no problem object, so one is made for it. */
export async function refusalOf(response: Response): Promise<ApiError> {
  const { status, statusText: title, url } = response;
  const body = (await response.json().catch(() => null)) as ProblemBody | null;
  if (typeof body?.code === "string" && typeof body.detail === "string") return new ApiError(body);
  const detail = `${url} answered ${status}, and not as nodewise does. Check the address, and any proxy in between.`;
  return new ApiError({ title, status, code: "unexpected-reply", detail });
}
