// The headers that people and tools give to the columns that have a role.

const ends = (...stems: string[]): string[] =>
  ["", "id", "node", "nodeid"].flatMap((suffix) => stems.map((stem) => stem + suffix));

/** In order of preference, as `fold` spells them. */
export const USUAL_HEADERS = {
  id: [":id", "id", "nodeid", "node", "nid", "vertexid", "vertex"],
  label: ["label", "labels", "class", "target", ":label"],
  split: ["split"],
  src: [":startid", ...ends("src", "source", "from"), "startid", "startnode", "node1", "id1", "sender", "payer"],
  dst: [
    ":endid",
    ...ends("dst", "target", "to", "dest", "destination"),
    ...["endid", "endnode", "node2", "id2", "receiver", "recipient", "payee"],
  ],
  relation: ["relation", "relationid", "relationship", "rel", "predicate", "r", "p"],
  time: ["time", "timestamp", "datetime", "date", "ts", "createdat", "year"],
  weight: ["weight", "amount"],
};
export type Role = keyof typeof USUAL_HEADERS;

/** The headers of a triple's two ends. Alone, a word such as "subject" says nothing. */
const TRIPLE_ENDS = [
  ["head", "tail"],
  ["headid", "tailid"],
  ["subject", "object"],
  ["h", "t"],
  ["s", "o"],
];

/** DGL's columns of flags, by the split that they stand for. */
export const MASK_HEADERS = { train: ["trainmask"], val: ["valmask", "validmask"], test: ["testmask"] };

const NEO4J_ROLE = /:(ID|START_ID|END_ID|LABEL)(\(.*\))?(\{.*\})?$/i;
const NEO4J_TYPE =
  /(?<=.):(int|long|short|byte|float|double|boolean|char|string|(local)?(date|time|datetime))(\[\])?$/i;

/** Without case or punctuation. Neo4j's `name:ID(Space)` is ":id". */
export function fold(name: string): string {
  const role = NEO4J_ROLE.exec(name.trim())?.[1];
  return (role ? ":" : "") + (role ?? name).toLowerCase().replace(/[\s_:.~-]/g, "");
}

/** Neo4j's `age:int` is the column `age`. */
export const withoutType = (name: string): string => name.replace(NEO4J_TYPE, "");

export const isUsual = (role: Role, name: string): boolean => USUAL_HEADERS[role].includes(fold(name));

/** The source, relation and destination, where a header is that of triples. */
export function tripleHeaders(names: string[]): string[] | undefined {
  const folded = names.map(fold);
  const relation = names.findIndex((name) => isUsual("relation", name));
  if (relation < 0) return undefined;
  const ends = TRIPLE_ENDS.find((pair) => pair.every((end) => folded.includes(end)));
  if (ends) return [names[folded.indexOf(ends[0])], names[relation], names[folded.indexOf(ends[1])]];
  const [before = "", after = ""] = [names[relation - 1], names[relation + 1]];
  const isBetween = isUsual("src", before) && isUsual("dst", after) && folded[relation].length > 1;
  return isBetween ? [before, names[relation], after] : undefined;
}

/** What a column without a header is called. */
export const positionName = (cell: number): string => `column ${cell + 1}`;

/** What the second of two ends with the same header is called, as in pandas. */
export const twinName = (name: string): string => `${name}.1`;

/** Such as `SMILES`, `canonical_smiles` or `Smiles (parent)`. */
export const isSmilesHeader = (name: string): boolean =>
  /(?<![a-z])smiles(?![a-z])|^(canonical|isomeric|cx)smiles$/i.test(name.trim());
