import Type, { type Static } from "typebox";

export const ProblemItem = Type.Object({
  detail: Type.String(),
  pointer: Type.Optional(Type.String({ description: "JSON pointer to the request's field" })),
  file: Type.Optional(Type.String()),
  line: Type.Optional(Type.Integer({ description: "Counted from 1, the header included" })),
  column: Type.Optional(Type.String()),
  value: Type.Optional(Type.String()),
});
export type ProblemItem = Static<typeof ProblemItem>;

export const ProblemBody = Type.Object(
  {
    title: Type.String(),
    status: Type.Integer(),
    code: Type.String({ description: "Stable, for programs" }),
    detail: Type.String({ description: "What is wrong and what to do about it" }),
    errors: Type.Optional(Type.Array(ProblemItem)),
  },
  { title: "Problem", description: "RFC 9457 problem details" },
);
export type ProblemBody = Static<typeof ProblemBody>;

const TITLES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  409: "Conflict",
  413: "Content Too Large",
  415: "Unsupported Media Type",
  422: "Unprocessable Content",
  500: "Internal Server Error",
  503: "Service Unavailable",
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
