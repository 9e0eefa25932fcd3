const QUOTED = /(['"`])(?:file:\/\/)?\/[^'"`\n]*\/([^'"`\n/]*)\1/g;
/** A folder's name may hold a space, so a path goes on over a word that holds a slash. */
const BARE = /(?<=^|[\s(=[])(?:file:\/\/)?\/(?:[^\s/]+(?: [^\s/]+)?\/)+/g;

/** For an error that was not written for users: of each of the server's paths, only the last name is left. */
export const withoutPaths = (error: unknown): string => String(error).replace(QUOTED, "$1$2$1").replace(BARE, "");
