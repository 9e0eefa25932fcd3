// Adding rows to a dataset as a segment, and merging segments. Each fault has a new version, whose base is deleted.
import assert from "node:assert/strict";
import { readManifest } from "../../../dist/datasets/store/manifest.js";
import { strike, track } from "../aim.mjs";
import { assertContent, CONTENT } from "../checks.mjs";
import { multipart } from "../client.mjs";
import { isWorking } from "../processes.mjs";
import { lastingDataset, once } from "../references.mjs";
import { until } from "../waiting.mjs";
import { CHAINS } from "../workloads.mjs";

export const LONGEST_CHAIN = 3;

const isMergeAsked = (rig, id) => rig.names("scratch").includes(`${id}.merge`);

async function settled(rig, id) {
  await rig.client.ended(`/v1/datasets/${id}`);
  await until("the merge to end", () => !isMergeAsked(rig, id), { everyMs: 20 });
}

/** Adds `count` versions in turn, and gives the last. `atWork` runs as each import begins. */
async function grow(rig, kind, count, atWork, atEnd) {
  // It is never deleted, so it shows any harm to the files that it shares.
  const root = await lastingDataset(rig, CHAINS[kind].root);
  let base = root;
  for (let place = 0; place < count; place++) {
    const form = multipart({ name: "grown", base, ...CHAINS[kind].partsAt(place) });
    const { id } = await rig.client.ask("POST", "/v1/datasets?wait=0", form);
    if (base !== root) await rig.client.ask("DELETE", `/v1/datasets/${base}`);
    await atWork(id, place);
    await settled(rig, id);
    await atEnd(id, place);
    base = id;
  }
  return base;
}

/** The contents of an undisturbed chain. */
const referenceChain = (rig, kind) =>
  once(`${kind} versions`, async () => {
    const contents = [];
    async function record(id, place) {
      const { generation, segments } = readManifest(rig.path("datasets", id));
      assert.equal(generation, place + 1, `An addition of ${kind} rows was not stored as a segment`);
      assert.equal(!segments, CHAINS[kind].isMerged, `An addition of ${kind} rows left the segments ${segments}`);
      contents.push(await CONTENT.datasets(rig, id));
    }
    await rig.client.ask("DELETE", `/v1/datasets/${await grow(rig, kind, LONGEST_CHAIN, () => {}, record)}`);
    return contents;
  });

/** `aimAt` gives the tests for the phase, and for whether another worker has taken it over. */
const versionPhase = (kind, aimAt) => async (scenario) => {
  const { rig, faults } = scenario;
  const expected = await referenceChain(rig, kind);
  const outcomes = [];
  async function atWork(id, place) {
    const ended = track(settled(rig, id));
    const request = rig.client.send("GET", `/v1/datasets/${id}?wait=60`);
    const aim = { isOver: () => ended.settled, request, ...aimAt(scenario, id) };
    outcomes.push({ landed: (await strike({ ...scenario, fault: faults[place] }, aim)) !== undefined });
  }
  const atEnd = (id, place) => assertContent(rig, { resource: "datasets", id, expected: expected[place] });
  const id = await grow(rig, kind, faults.length, atWork, atEnd);
  rig.ledger.push({ resource: "datasets", id, expected: expected[faults.length - 1] });
  return outcomes;
};

export const segment = versionPhase("few", ({ rig }, id) => {
  const isReading = (attempt) => rig.names("scratch", id, attempt, "work").length > 0;
  return { isInPhase: () => isReading("1"), isTakenOver: () => isReading("2") || !rig.names("uploads").includes(id) };
});

/** As its process starts, or once that has written a file. */
export const merge = versionPhase("many", ({ rig, draw }, id) => {
  const note = `${id}.merge`;
  const isEarly = draw() < 0.5;
  const isAtWork = (attempt) =>
    isEarly ? rig.processes.some(isWorking) : rig.names("scratch", note, attempt).length > 0;
  return { isInPhase: () => rig.names("scratch", note).some(isAtWork), isTakenOver: () => !isMergeAsked(rig, id) };
});
