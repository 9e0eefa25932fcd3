import type { Command } from "./command.js";
import { amend } from "./commands/amend.js";
import { backup } from "./commands/backup.js";
import { card } from "./commands/card.js";
import { doctor } from "./commands/doctor.js";
import { explain } from "./commands/explain.js";
import { datasets, jobs, models } from "./commands/lists.js";
import { predict } from "./commands/predict.js";
import { purge } from "./commands/purge.js";
import { restore } from "./commands/restore.js";
import { serve } from "./commands/serve.js";
import { train } from "./commands/train.js";
import { update } from "./commands/update.js";
import { verify } from "./commands/verify.js";
import { watch } from "./commands/watch.js";
import { worker } from "./commands/worker.js";

/** In the order of the help. */
export const COMMANDS = new Map<string, Command>(
  Object.entries({
    train,
    update,
    predict,
    explain,
    amend,
    purge,
    datasets,
    jobs,
    models,
    card,
    watch,
    doctor,
    serve,
    worker,
    backup,
    restore,
    verify,
  }),
);
