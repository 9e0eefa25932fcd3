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
  time: ["time", "timestamp", "datetime", "date", "ts", "createdat", "year"],
  weight: ["weight", "amount"],
};
export type Role = keyof typeof USUAL_HEADERS;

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

/** What a column without a header is called. */
export const positionName = (cell: number): string => `column ${cell + 1}`;
