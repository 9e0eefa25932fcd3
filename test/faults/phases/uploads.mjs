// Receiving and importing a dataset or a model.
import { strike, track } from "../aim.mjs";
import { multipart } from "../client.mjs";
import { isAlive, isPredictor } from "../processes.mjs";
import { referenceDataset, referenceJob } from "../references.mjs";
import { until } from "../waiting.mjs";
import { DATASETS } from "../workloads.mjs";

/** Sends half of a form, and strikes once the server has written some of it to `parent/<folder>/`. */
async function strikeHalfway(scenario, route, form, parent) {
  const { rig } = scenario;
  let onRelease;
  const request = rig.client.send("POST", route, form, new Promise((resolve) => (onRelease = resolve)));
  const answer = track(rig.client.ask("POST", route, form, request));
  const isInPhase = () => rig.names(parent).some((folder) => rig.names(parent, folder).length > 0);
  const hitAt = await strike(scenario, { isInPhase, isOver: () => answer.settled, request, onRelease });
  return { landed: hitAt !== undefined, created: await answer.promise };
}

export async function upload(scenario) {
  const { rig } = scenario;
  const expected = await referenceDataset(rig);
  const form = multipart({ name: "large", ...DATASETS.large });
  const { landed, created } = await strikeHalfway(scenario, "/v1/datasets", form, "uploads");
  await rig.client.ended(`/v1/datasets/${created.id}`);
  rig.ledger.push({ resource: "datasets", id: created.id, expected });
  return [{ landed }];
}

export async function importing(scenario) {
  const { rig, fault } = scenario;
  const expected = await referenceDataset(rig);
  const form = multipart({ name: "large", ...DATASETS.large });
  // Acknowledged before the fault, unless the fault is that its sender stops waiting.
  const route = `/v1/datasets?wait=${fault === "drop client" ? 60 : 0}`;
  const request = rig.client.send("POST", route, form);
  const answer = rig.client.ask("POST", route, form, request);
  const ended = track(answer.then(({ id }) => rig.client.ended(`/v1/datasets/${id}`)));
  const isReading = (attempt) =>
    rig.names("scratch").some((id) => rig.names("scratch", id, attempt, "work").length > 0);
  const isTakenOver = () => isReading("2") || rig.names("uploads").length === 0;
  const aim = { isInPhase: () => isReading("1"), isOver: () => ended.settled, request, isTakenOver };
  const hitAt = await strike(scenario, aim);
  rig.ledger.push({ resource: "datasets", id: (await ended.promise).id, expected });
  return [{ landed: hitAt !== undefined }];
}

export async function modelImport(scenario) {
  const { rig, draw, fault } = scenario;
  const { content, file } = await referenceJob(rig, "wide");
  const form = multipart({ name: "imported", file });
  const keep = ({ id }) => rig.ledger.push({ resource: "models", id, expected: { weights: content.weights } });
  if (fault === "fill disk" || draw() < 0.3) {
    const { landed, created } = await strikeHalfway(scenario, "/v1/models", form, "scratch");
    keep(created);
    return [{ landed }];
  }
  // The chunks are written as soon as the process that tries the file has ended.
  const request = rig.client.send("POST", "/v1/models", form);
  const answer = track(rig.client.ask("POST", "/v1/models", form, request));
  const inspector = await until("the file to be tried", () => rig.processes.find(isPredictor) ?? answer.settled);
  const isInPhase = () => !isAlive(inspector) && rig.names("scratch").length > 0 && !answer.settled;
  const hitAt = await strike(scenario, { isInPhase, isOver: () => answer.settled, request });
  keep(await answer.promise);
  return [{ landed: hitAt !== undefined }];
}
