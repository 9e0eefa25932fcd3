// A database's URL on the command line. It may hold a password, so no message repeats it.
import { UsageError } from "../settings.js";

export const isDatabaseUrl = (operand: string): boolean => /^postgres(ql)?:\/\//i.test(operand);

/** For a message that may quote the command line's words. */
export function withoutPasswords(message: string, args: string[]): string {
  return args.reduce((text, word) => {
    const address = /[a-z]+:\/\/.*/is.exec(word)?.[0];
    if (!address || !/@|password=/i.test(address)) return text;
    return text.replaceAll(address, `${address.split("://")[0]}://…`);
  }, message);
}

/** The driver would take the start of such a password for a port, and its errors would show it. */
export function checkDatabaseUrl(url: string): void {
  const address = url.replace(/^\w+:\/\//, "").replace(/\?\w+=.*/s, "");
  if (/[/?#].*@/s.test(address))
    throw new UsageError(
      "In a database URL's user and password, write / as %2F, ? as %3F and # as %23, or set PGPASSWORD.",
    );
}
