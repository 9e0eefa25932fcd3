import Type, { type Static } from "#typebox";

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
