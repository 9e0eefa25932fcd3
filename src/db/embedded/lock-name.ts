// A lock's name says where its holder runs, because a socket answers only on the kernel that made it. To any other, a
// live one looks dead.
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";

export interface Host {
  name: string;
  /** Tells apart machines that have one name. */
  machine: string;
  /** One run of one kernel, which its containers share. */
  boot: string;
}

const NAME = /^[\da-f]+\.([\da-f]*)\.([\da-f]*)\.(.*)\.lock$/;

/** Empty where the system has no such id. */
function digestOf(idFile: string): string {
  const id = fs.existsSync(idFile) ? fs.readFileSync(idFile, "utf8").trim() : "";
  return id && createHash("sha256").update(id).digest("hex").slice(0, 8);
}

export function thisHost(): Host {
  return {
    name: encodeURIComponent(os.hostname()).slice(0, 64),
    machine: digestOf("/etc/machine-id"),
    boot: digestOf("/proc/sys/kernel/random/boot_id"),
  };
}

/** At most 100 bytes, as a socket's path must be. */
export function lockName({ name, machine, boot }: Host): string {
  return `${randomBytes(6).toString("hex")}.${boot}.${machine}.${name}.lock`;
}

export function hostOf(lock: string): Host | undefined {
  const match = NAME.exec(lock);
  return match ? { boot: match[1], machine: match[2], name: match[3] } : undefined;
}

/** Whether a lock of `holder` that does not answer `here` is dead: they share a kernel, or the machine has restarted. */
export function canJudge(here: Host, holder: Host): boolean {
  if (here.boot !== "" && here.boot === holder.boot) return true;
  return here.name === holder.name && here.machine === holder.machine;
}
