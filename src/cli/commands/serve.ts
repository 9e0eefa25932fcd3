import { VERSION } from "../../spec/version.js";
import type { Command } from "../command.js";
import { nextSignal } from "../signals.js";
import { note } from "../terminal.js";

export const serve: Command = {
  summary: "run the API and a worker",
  async run({ settings }) {
    note(...settings.warnings);
    const signalled = nextSignal();
    const { startServer } = await import("../../api/server.js");
    const server = await startServer(settings);
    console.error(`nodewise ${VERSION} is ready at ${server.url} (try ${server.url}/docs)`);
    await signalled;
    await server.close();
  },
};
