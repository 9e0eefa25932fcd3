// A thread that does one step of planning, and ends.
import { parentPort, workerData } from "node:worker_threads";
import { PLANNING, type PlanFacts } from "../../planning/plan.js";
import { resultOf } from "../processes/parent.js";

const { step, facts, input }: { step: keyof typeof PLANNING; facts: PlanFacts; input: never } = workerData;
parentPort?.postMessage(await resultOf(() => PLANNING[step](facts, input)));
