// Small disks that really fill up: tmpfs mounts, in a mount namespace that ends with the suite.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const SIZE = "256m";

/** The arguments of `unshare` under which this user may mount, if there are any. */
export function mountNamespace() {
  const options = process.getuid() === 0 ? ["--mount"] : ["--map-current-user", "--keep-caps", "--mount"];
  const { status } = spawnSync("unshare", [...options, "mount", "-t", "tmpfs", "tmpfs", os.tmpdir()]);
  return status === 0 ? options : undefined;
}

export class Disk {
  isFilled = false;

  /** Unless it is `mounted`, it is a plain folder, which must not be filled. */
  constructor(folder, mounted) {
    Object.assign(this, { folder, mounted, ballast: path.join(folder, "ballast") });
    fs.mkdirSync(folder, { recursive: true });
    if (mounted) execFileSync("mount", ["-t", "tmpfs", "-o", `size=${SIZE}`, "tmpfs", folder]);
  }

  /** Takes all the room that there is. Called again, it takes what has been freed since. */
  fill() {
    this.isFilled = true;
    const { bavail, bsize } = fs.statfsSync(this.folder);
    if (!this.mounted || bavail === 0) return;
    const held = fs.statSync(this.ballast, { throwIfNoEntry: false })?.size ?? 0;
    spawnSync("fallocate", ["--offset", String(held), "--length", String(bavail * bsize), this.ballast]);
  }

  makeRoom() {
    fs.rmSync(this.ballast, { force: true });
    this.isFilled = false;
  }

  unmount() {
    if (this.mounted) execFileSync("umount", ["--lazy", this.folder]);
  }
}
