// Finds the ends of an edge table where no single header names them: in triples, twin headers and headers of types.
import { DEFAULT_RELATION } from "../context.js";
import type { RelationKey } from "../graph/relation.js";
import { quoted, refusal } from "../refusals.js";
import { differentKinds, kindIn } from "./kinds.js";
import { columnsIn, partOf, type TablePart } from "./parts.js";
import { edgeLayout } from "./roles.js";
import type { Table } from "./table.js";
import { fold, isUsual, tripleHeaders, twinName } from "./usual-names.js";

const TRIPLES_SEEN = 20_000;
/** The first and third columns hold the same nodes if this share of their values is in both. */
const RECURRING_SHARE = 0.25;
/** A middle column holds relations if each end has this many times its number of values. */
const ENDS_FOR_A_RELATION = 4;
/** Numbered tails reach this share of the highest head. Ratings and counts stop well short of it. */
const TAILS_REACH = 0.75;
const FRACTION = /^\s*-?\d*[.,]\d*[1-9]/;

type Guess = { src: string; dst: string; relation?: string };

const isWord = (text: string): boolean => /\p{L}/u.test(text) && Number.isNaN(Number(text));

const highest = (ids: Set<string>): number => [...ids].reduce((most, id) => Math.max(most, Number(id) || 0), 0);

/** Whether rows without a header are (head, relation, tail), and not (source, destination, value). */
async function holdsTriples(table: Table): Promise<boolean> {
  if (table.names.length < 3 || !table.sample.every((cells) => isWord(cells[1] ?? ""))) return false;
  const columns = await table.head([0, 1, 2], TRIPLES_SEEN);
  const [heads, middles, tails] = columns.map((cells) => new Set(cells.filter((cell) => cell.trim() !== "")));
  const shared = (one: Set<string>, other: Set<string>): number => [...one].filter((id) => other.has(id)).length;
  // A knowledge graph may have a few relations that are entities too.
  if (tails.size === 0 || 10 * shared(middles, heads) > middles.size) return false;
  const areWords = [...tails].some(isWord);
  const recurring = shared(heads, tails);
  const areOneSet = recurring >= RECURRING_SHARE * Math.max(heads.size, tails.size);
  const reachesHeads = highest(tails) >= TAILS_REACH * highest(heads);
  if (areOneSet && (areWords || (middles.size <= tails.size && reachesHeads))) return true;
  if (middles.size >= tails.size || (!areWords && recurring === 0)) return false;
  if (areWords && ENDS_FOR_A_RELATION * middles.size <= Math.min(heads.size, tails.size)) return true;
  const detail =
    'The second column could hold relations or destinations. Set options.edges.relation to "column 2", or ' +
    'options.edges.src and dst to "column 1" and "column 2".';
  throw refusal("invalid-header", { file: table.file.name, line: table.headerLine, detail });
}

/** The one header that names a type, as `movie_id` names "movie" or "movies". */
function headerOf(type: string, names: string[]): string | undefined {
  const stem = (name: string): string => fold(name).replace(/s?(id)?$/, "");
  const spelled = names.filter((name) => stem(name) === stem(type));
  const found = spelled.length > 0 ? spelled : names.filter((name) => kindIn(name) === type);
  return found.length === 1 ? found[0] : undefined;
}

async function guessRoles({ table, roles }: TablePart, key: RelationKey): Promise<Guess | undefined> {
  const { names } = table;
  const triple = tripleHeaders(names);
  if (triple) {
    const [src, relation, dst] = triple;
    // A "relationship" of 0.8 is a strength.
    const [cells] = await table.head([names.indexOf(relation)]);
    return cells.some((cell) => FRACTION.test(cell) && !isWord(cell)) ? { src, dst } : { src, relation, dst };
  }
  if (!table.hasHeader) {
    const isOpen = !roles.src && !roles.dst && !roles.relation;
    return isOpen && (await holdsTriples(table)) ? { src: names[0], relation: names[1], dst: names[2] } : undefined;
  }
  const free = names.filter((name, cell) => !table.isUnnamed(cell) && !roles.ignore?.includes(name));
  const hasUsualEnd = (among: string[]): boolean => among.some((name) => isUsual("src", name) || isUsual("dst", name));
  if (free[1] === twinName(free[0]) && !hasUsualEnd(free.slice(2))) return { src: free[0], dst: free[1] };
  if (hasUsualEnd(free)) return undefined;
  const src = headerOf(key.src, free);
  const dst = headerOf(key.dst, free);
  if (src && dst && src !== dst) return { src, dst };
  const kinds = free.filter((name) => name !== roles.relation && kindIn(name));
  const lead = free.filter((name) => name !== roles.relation).slice(0, 2);
  const arePair =
    kinds.length === 2 && kinds.every((name) => lead.includes(name)) && differentKinds(kinds[0], kinds[1]);
  return arePair && key.src === key.dst ? { src: kinds[0], dst: kinds[1] } : undefined;
}

/**
 * A part with those roles filled in that its options leave open. Only plain `edges` is taken for several relations,
 * and not by one of the `stored` columns of a base.
 */
export async function withEdgeRoles(part: TablePart, key: RelationKey, stored: string[] = []): Promise<TablePart> {
  const { table, roles } = part;
  const guess = await guessRoles(part, key);
  if (!guess || (["src", "dst"] as const).some((end) => (roles[end] ?? guess[end]) !== guess[end])) return part;
  const { src, dst, relation } = guess;
  const taken = [...columnsIn(roles), ...stored];
  const namesRelations = relation !== undefined && part.name === "edges" && !taken.includes(relation);
  const { types: _, ...claims } = roles;
  if ([src, dst].some((name) => columnsIn({ ...claims, src: "", dst: "" }).includes(name))) return part;
  const guessed = {
    ...(!roles.src && { src }),
    ...(!roles.dst && { dst }),
    ...(!roles.relation && namesRelations && { relation }),
  };
  Object.assign(table.guessed, guessed);
  return { ...part, roles: { ...roles, ...guessed } };
}

/** Plain `edges`, sent alone, joins two types if its ends' headers name different things, as "user" and "movie" do. */
export function withEndTypes(part: TablePart, warnings: string[]): TablePart {
  if (part.name !== "edges") return part;
  const { names, file } = part.table;
  const { src, dst } = edgeLayout(part.table, part, []);
  const kinds = differentKinds(names[src], names[dst]);
  if (!kinds) return part;
  warnings.push(
    `${file.name}: edges go from ${quoted(names[src])}, of the type ${quoted(kinds[0])}, to ${quoted(names[dst])}, of ` +
      `the type ${quoted(kinds[1])}. If they are one type, send the table as "edges.node.edge.node".`,
  );
  return { ...part, name: partOf({ src: kinds[0], name: DEFAULT_RELATION, dst: kinds[1] }) };
}
