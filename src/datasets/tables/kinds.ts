// What kind of thing a header names. Two headers name different kinds only if both are known here and share no group,
// so that roles such as "follower" and "followee", or "user" and "friend", stay nodes of one type.

/** Parties to a deal, who may be people, firms or shops. */
const PARTIES = "account buyer seller supplier vendor provider owner investor";

const GROUPS = [
  `user person people member customer client visitor shopper viewer listener reader reviewer rater author writer
   researcher inventor actor director artist player student teacher patient doctor employee worker driver ${PARTIES}`,
  `company firm organization organisation institution employer bank school university college hospital customer client ${PARTIES}`,
  `merchant shop store business restaurant hotel company firm brand seller supplier vendor provider owner`,
  `item product sku asin isbn article movie film book song track album video game app anime recipe joke ad offer
   listing news paper publication document doc page url post tweet comment course job`,
  "venue place location poi journal conference",
  "group team club community forum subreddit channel",
  "tag hashtag keyword term word topic genre category subject skill",
  "order basket cart invoice transaction",
  "project repo repository",
  "device ip",
  "card",
  "session",
  "playlist",
  "event",
  "ingredient",
  "drug compound chemical molecule ligand",
  "gene protein",
  "disease diagnosis symptom phenotype",
].map((words) => new Set(words.split(/\s+/)));

/** Words that head a column of nodes and say nothing of their kind. */
const GENERAL = new Set(["node", "vertex", "id", "name", "entity", "city", "airport", "station", "site", "domain"]);
const ID_WORDS = new Set(["id", "ids", "idx", "index", "key", "no", "nr", "num", "number", "code", "name", "title"]);

/** Neo4j names an end's kind outright, as in `:START_ID(Person)`. */
const ID_SPACE = /:(?:START|END)_ID\(([\w -]{1,128})\)/i;

const isKnown = (word: string): boolean => GROUPS.some((group) => group.has(word));

/** The known word that a header ends in: "movie" for `movieId`, `movie_id`, `MOVIEID` and `rated movies`. */
export function kindIn(header: string): string | undefined {
  const words = header
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[\s_:.-]+/);
  const last = words.findLast((word) => word !== "" && !ID_WORDS.has(word)) ?? "";
  return [last, last.replace(/(id|name)$/, ""), last.replace(/s$/, "")].find(isKnown);
}

export const isKind = (header: string): boolean =>
  kindIn(header) !== undefined || GENERAL.has(header.toLowerCase().replace(/(?<=.)[\s_]?id$/, ""));

/** The kinds that two headers name, if they are sure to differ. */
export function differentKinds(first: string, second: string): [string, string] | undefined {
  const spaces = [first, second].map((header) => ID_SPACE.exec(header)?.[1]);
  if (spaces[0] && spaces[1]) return spaces[0] === spaces[1] ? undefined : [spaces[0], spaces[1]];
  const [one, other] = [first, second].map(kindIn);
  if (!one || !other || GROUPS.some((group) => group.has(one) && group.has(other))) return undefined;
  return [one, other];
}
