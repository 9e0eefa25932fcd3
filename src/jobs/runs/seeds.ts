// An ensemble without a search: the job's spec, trained from several seeds in turn.

import { unpackCheckpoint } from "../../engine/training/checkpoint.js";
import { combine } from "../../engine/training/ensemble/combine.js";
import { fitMember, packMembers, unpackMembers } from "../../engine/training/ensemble/member.js";
import type { FitHost, Fitted } from "../../engine/training/fit.js";
import { memberOrigin, memberSettings } from "./origin.js";
import { heldOutShare, type TrainingJob } from "./training-job.js";

/** A member is the model that the same job would make with its seed, on the same split. */
export async function fitSeeds(job: TrainingJob, begin: FitHost["begin"]): Promise<Fitted> {
  const { spec, context, prepared, checkpoint } = job;
  const { ensemble: count = 1, refit: _, ...single } = spec;
  const members = checkpoint ? unpackMembers(checkpoint) : [];
  const first = members.length;
  const share = heldOutShare(spec) / count;
  for (let i = first; i < count; i++) {
    const seed = spec.seed > Number.MAX_SAFE_INTEGER - count ? spec.seed - i : spec.seed + i;
    const resumeFrom = checkpoint && i === first ? unpackCheckpoint(checkpoint) : undefined;
    if (!resumeFrom)
      context.emit({ type: "log", level: "info", message: `Member ${i + 1} of ${count}, with seed ${seed}.` });
    const host = job.hostFor({
      earlier: members,
      span: [i * share, (i + 1) * share],
      saved: [prepared.splitRecord, ...prepared.resumption, packMembers(members)],
    });
    const { examples, origin } = prepared;
    members.push(
      await fitMember(
        examples,
        { ...single, ...memberSettings(spec, origin, i), seed },
        { ...host, origin: memberOrigin(origin, i), resumeFrom, begin: i === first ? begin : undefined },
      ),
    );
  }
  return combine(prepared.examples, members, { signal: context.signal, ranks: context.ranks, spec });
}
