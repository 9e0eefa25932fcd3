// What the command line needs of explanations, without loading their schemas.

export const DEFAULT_TOP = 10;

/** In one word, such as "age", "user.age" or "vector[3]". */
export function featureName({
  column,
  index,
  nodeType,
  relation,
}: {
  column: string;
  index?: number;
  nodeType?: string;
  relation?: string;
}): string {
  const owner = relation ?? nodeType;
  return `${owner === undefined ? "" : `${owner}.`}${column}${index === undefined ? "" : `[${index}]`}`;
}
