import type { Command } from "./command.js";
import { backup } from "./commands/backup.js";
import { restore } from "./commands/restore.js";
import { serve } from "./commands/serve.js";
import { verify } from "./commands/verify.js";
import { worker } from "./commands/worker.js";

/** In the order of the help. */
export const COMMANDS = new Map<string, Command>(Object.entries({ serve, worker, backup, restore, verify }));
