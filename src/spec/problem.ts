// Free of TypeBox, which would lengthen the start of every child process.
import type { ProblemBody, ProblemItem } from "./problem-reply.js";

export type { ProblemBody, ProblemItem };

const TITLES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  409: "Conflict",
  413: "Content Too Large",
  415: "Unsupported Media Type",
  422: "Unprocessable Content",
  429: "Too Many Requests",
  500: "Internal Server Error",
  503: "Service Unavailable",
  504: "Gateway Timeout",
  507: "Insufficient Storage",
};

/** An error meant for the user: it becomes a reply, or the `error` of a dataset or job. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly errors?: ProblemItem[],
  ) {
    super(detail);
  }

  static fromBody({ status, code, detail, errors }: ProblemBody): Problem {
    return new Problem(status, code, detail, errors);
  }

  toJSON(): ProblemBody {
    const { status, code, message: detail, errors } = this;
    return { title: TITLES[status] ?? "Error", status, code, detail, ...(errors && { errors }) };
  }
}

/** A well-formed field whose value cannot work on this data or machine. */
export function unworkable(code: string, pointer: string, detail: string): Problem {
  return new Problem(422, code, detail, [{ pointer, detail }]);
}

/** Something stored is not as it was written. `otherwise` is the way out for those without a backup. */
export function damagedData(what: string, fault: string, otherwise: string): Problem {
  return new Problem(500, "damaged-data", `${what} is damaged: ${fault}. Restore it from a backup, or ${otherwise}.`);
}
