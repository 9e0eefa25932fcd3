// Stored data is for its owner and their group, and not for every user of the machine.
import fs from "node:fs/promises";
import path from "node:path";

const OTHERS = 0o007;
/** All that nodewise makes at the top of a data directory. */
const OURS = /^(database(-[\da-f-]{36})?|datasets|uploads|jobs|scratch|tensorboard|format|restoring)$/;
/** In these, all that it makes is named by an id. A user's project may have folders of the same names. */
const BY_ID = ["datasets", "uploads", "jobs"];
const ID = /^(ds|job)_/;

/** For every file that this process or its children make from now on. A stricter umask stays. */
export function writePrivately(): void {
  process.umask(process.umask(0o077) | OTHERS);
}

/** A folder is closed last, so one that is closed need not be read again. A link may lead anywhere, and is left. */
async function closeTree(file: string, ownNames = /^/): Promise<void> {
  const stats = await fs.lstat(file);
  if (stats.isSymbolicLink() || (stats.mode & OTHERS) === 0) return;
  const names = stats.isDirectory() ? await fs.readdir(file) : [];
  const ours = names.filter((name) => ownNames.test(name));
  // One may have been removed, or be another user's. Closing its folder is enough.
  for (const name of ours) await closeTree(path.join(file, name)).catch(() => {});
  if (ours.length === names.length) await fs.chmod(file, stats.mode & ~OTHERS);
}

/** Closes what is already stored to other users, and the directory itself unless it holds anything of theirs. */
export async function closeToOthers(root: string, log: { warn(text: string): void }): Promise<void> {
  const names = await fs.readdir(root);
  for (const name of names.filter((each) => OURS.test(each))) {
    const file = path.join(root, name);
    await closeTree(file, BY_ID.includes(name) ? ID : undefined).catch(({ code }) => {
      log.warn(`${file} could not be closed to other users (${code}). Its owner can run "chmod -R o= ${root}".`);
    });
  }
  const { mode } = await fs.stat(root);
  // The sticky bit marks a folder that is everyone's, as /tmp is.
  const isShared = (mode & 0o1000) !== 0 || !names.every((name) => OURS.test(name));
  // A volume's top folder is often root's, and all that lies in it is closed already.
  if (!isShared && mode & OTHERS) await fs.chmod(root, mode & ~OTHERS).catch(() => {});
}
