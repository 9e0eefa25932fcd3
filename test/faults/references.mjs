// Undisturbed runs to compare with. Each is made once, by the first rig that needs it.
import { answerDigest, CONTENT } from "./checks.mjs";
import { json, multipart } from "./client.mjs";
import { DATASETS, JOBS, QUESTIONS } from "./workloads.mjs";

const references = new Map();

export function once(name, make) {
  // After a failure the next rig tries again.
  const forget = (error) => references.delete(name) && Promise.reject(error);
  if (!references.has(name)) references.set(name, make().catch(forget));
  return references.get(name);
}

export function referenceDataset(rig) {
  return once("large", async () => {
    const { id } = await rig.client.ask("POST", "/v1/datasets", multipart({ name: "large", ...DATASETS.large }));
    const content = await CONTENT.datasets(rig, id);
    await rig.client.ask("DELETE", `/v1/datasets/${id}`);
    return content;
  });
}

/** Gives the job's content, and its model's file. The rig gets its dataset, if it lacks that. */
export async function referenceJob(rig, kind) {
  await lastingDataset(rig, JOBS[kind].dataset);
  return once(kind, async () => {
    const { client } = rig;
    const { id } = await client.ask("POST", "/v1/jobs", json(JOBS[kind]));
    const { result } = await client.ended(`/v1/jobs/${id}`);
    const content = await CONTENT.jobs(rig, id);
    const file = await client.get(`/v1/models/${result.model}/weights`);
    await client.ask("DELETE", `/v1/models/${result.model}`);
    await client.ask("DELETE", `/v1/jobs/${id}`);
    return { content, file };
  });
}

/** The id of one of DATASETS, which the rig keeps to its end. It is uploaded at the first call. */
export async function lastingDataset(rig, name) {
  const known = rig.ledger.find(({ lasting }) => lasting === name);
  if (known) return known.id;
  const { id } = await rig.client.ask("POST", "/v1/datasets", multipart({ name, ...DATASETS[name] }));
  rig.ledger.push({ resource: "datasets", id, expected: await CONTENT.datasets(rig, id), lasting: name });
  return id;
}

/** By question, the digest of what a model of that kind of job answers. `model` is one. */
export function referenceAnswers(rig, kind, model) {
  return once(`${kind} answers`, async () => {
    const answers = {};
    for (const [name, question] of Object.entries(QUESTIONS))
      answers[name] = answerDigest(await rig.client.ask("POST", `/v1/models/${model}/predict`, json(question)));
    return answers;
  });
}
