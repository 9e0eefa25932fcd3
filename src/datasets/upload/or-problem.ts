import { Problem } from "../../spec/problem.js";

/** Gives back a refusal of the data, since a preview goes on without what it cannot read. */
export async function orProblem<Value>(work: () => Promise<Value>): Promise<Value | Problem> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
