// The pool of predictors. Every answer must be an undisturbed server's, and a deleted model must leave nothing.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { strike, track } from "../aim.mjs";
import { answerDigest, CONTENT } from "../checks.mjs";
import { json, multipart } from "../client.mjs";
import { hasMapped, isPredictor, isReaped, signal } from "../processes.mjs";
import { referenceAnswers, referenceJob } from "../references.mjs";
import { until } from "../waiting.mjs";
import { QUESTIONS } from "../workloads.mjs";

const ALIAS = "/v1/models/served/aliases/live";

const predictorsOf = (rig) => rig.processes.filter(isPredictor);

async function unloadAll(rig) {
  const predictors = predictorsOf(rig);
  signal(predictors, "SIGKILL");
  await until("the predictors to end", () => predictors.every(isReaped), { everyMs: 5 });
  // By its next reply the server has noticed.
  await rig.client.get("/readyz");
}

/** Imports the models of these jobs, and runs `round` for each fault. It gives whether the fault landed. */
const servingPhase = (kinds, round) => async (scenario) => {
  const { rig, faults } = scenario;
  const { client } = rig;
  const models = [];
  for (const kind of kinds) {
    const { content, file } = await referenceJob(rig, kind);
    const model = await client.ask("POST", "/v1/models", multipart({ name: "served", dataset: "graph", file }));
    models.push({ ...model, weights: content.weights, answers: await referenceAnswers(rig, kind, model.id) });
  }
  await client.ask("PUT", ALIAS, json({ version: models[0].version, load: false }));
  const outcomes = [];
  for (const fault of faults) outcomes.push({ landed: await round({ ...scenario, fault }, models) });
  await client.ask("DELETE", ALIAS);
  for (const { id, weights } of models) {
    assert.deepEqual(await CONTENT.models(rig, id), { weights });
    await client.ask("DELETE", `/v1/models/${id}`);
  }
  // The process that small models share stays when it is empty.
  await until("all predictors but one to end", () => predictorsOf(rig).length <= 1, { seconds: 15 });
  await unloadAll(rig);
  return outcomes;
};

/** Follows a request to its reply. Killing a predictor must not even cost the client a second try. */
function follow({ rig, fault }, method, route, content) {
  const first = rig.client.send(method, route, content);
  async function finish() {
    const value = await rig.client.ask(method, route, content, first);
    if (fault === "kill predictor") assert.equal((await first.reply)?.status, 200, `${route} had to be asked again`);
    return value;
  }
  return Object.assign(track(finish()), { drop: first.drop });
}

const ask = (scenario, name) => follow(scenario, "POST", "/v1/models/served@live/predict", json(QUESTIONS[name]));

/** Gives the model that answered. */
async function assertAnswered(request, name, models) {
  const reply = await request.promise;
  const model = models.find(({ id }) => id === reply.model);
  assert.equal(answerDigest(reply), model?.answers[name], `The ${name} answer differs from an undisturbed one`);
  return model;
}

/** Asks each of `names` at once, and strikes while the first is unanswered and `isAtWork`. */
async function strikeRequests(scenario, names, models, isAtWork) {
  const requests = [];
  const begin = () => requests.push(...names.map((name) => ask(scenario, name)));
  // A disk has to be full before the model is copied to it.
  const isLate = scenario.fault === "fill disk";
  if (!isLate) begin();
  const hitAt = await strike(scenario, {
    isInPhase: () => isLate || (!requests[0].settled && isAtWork()),
    isOver: () => requests[0].settled,
    onRelease: isLate ? begin : undefined,
    request: requests[0],
  });
  for (const [i, name] of names.entries()) await assertAnswered(requests[i], name, models);
  return hitAt !== undefined;
}

/** While its process starts, or once that has opened the dataset. */
export const modelLoad = servingPhase(["wide"], async (scenario, models) => {
  const { rig, draw } = scenario;
  await unloadAll(rig);
  const isEarly = draw() < 0.5;
  const isLoading = () => predictorsOf(rig).some((one) => isEarly || hasMapped(one, rig.path("datasets")));
  return strikeRequests(scenario, ["short", "short"], models, isLoading);
});

export const prediction = servingPhase(["wide"], async (scenario, models) => {
  const { rig } = scenario;
  await assertAnswered(ask(scenario, "short"), "short", models);
  const ticks = () => predictorsOf(rig).reduce((sum, one) => sum + one.ticks, 0);
  const idle = ticks();
  return strikeRequests(scenario, ["long", "short", "short"], models, () => ticks() > idle);
});

/** Requests follow one another throughout. The old version answers up to some moment, and from then on the new one. */
export const aliasMove = servingPhase(["sampled", "wide"], async (scenario, models) => {
  const { rig } = scenario;
  const [current, next] = models;
  await unloadAll(rig);
  const before = rig.names("scratch");
  const move = follow(scenario, "PUT", ALIAS, json({ version: next.version }));
  async function keepAsking() {
    let answering = current;
    for (let isMoved = false; !isMoved; await sleep(50)) {
      isMoved = move.settled;
      const model = await assertAnswered(ask(scenario, "short"), "short", models);
      if (isMoved || answering === next) assert.equal(model.id, next.id, "The old version answered after the move");
      answering = model;
    }
  }
  const asking = track(keepAsking());
  const isCopy = (name) => name.includes(next.id.replace("mdl_", "")) && !before.includes(name);
  const isInPhase = () => !move.settled && rig.names("scratch").some(isCopy);
  const hitAt = await strike(scenario, { isInPhase, isOver: () => move.settled, request: move });
  assert.equal((await move.promise).id, next.id);
  await asking.promise;
  models.reverse();
  return hitAt !== undefined;
});
