// The inner loops of time-aware sampling. The addon repeats them bit for bit, and is used where it is built.
import { firstLater } from "../graph/timeline.js";
import { loadAddon } from "../native/addon.js";
import type { SubgraphLoops } from "../native/timeline-binding.js";
import { GOLDEN_RATIO, mix, uniform } from "../random.js";

const referenceLoops: SubgraphLoops = {
  findPast({ nodes, groups, groupTimes, starts, ends, times, firsts, lasts }) {
    for (let i = 0; i < nodes.length; i++) {
      firsts[i] = nodes[i] < 0 ? 0 : starts[nodes[i]];
      lasts[i] = nodes[i] < 0 ? 0 : firstLater(times, groupTimes[groups[i]], firsts[i], ends[nodes[i]]);
    }
  },

  pickEntries({
    firsts,
    lasts,
    groups,
    stored,
    fanout,
    key,
    nodeKeys,
    skipped,
    offsets,
    entries,
    sources,
    sourceGroups,
  }) {
    let at = 0;
    offsets[0] = 0;
    for (let i = 0; i < firsts.length; i++) {
      const degree = lasts[i] - firsts[i];
      const count = Math.min(fanout, degree);
      const phase = nodeKeys && count < degree ? uniform(key, nodeKeys[i]) : -1;
      for (let j = 0; j < count; j++) {
        const place = phase < 0 ? degree - count + j : Math.floor(((j + phase) * degree) / count);
        const entry = firsts[i] + Math.min(place, degree - 1);
        if (stored[entry] === skipped?.[i]) continue;
        entries[at] = entry;
        sources[at] = stored[entry];
        sourceGroups[at++] = groups[i];
      }
      offsets[i + 1] = at;
    }
  },

  numberRows({ nodes, groups, into, slots, rowNodes, rowGroups, count }) {
    const mask = slots.length - 1;
    let known = count;
    for (let i = 0; i < nodes.length; i++) {
      let slot = mix(nodes[i] + Math.imul(groups[i], GOLDEN_RATIO)) & mask;
      while (slots[slot] !== 0 && (rowNodes[slots[slot] - 1] !== nodes[i] || rowGroups[slots[slot] - 1] !== groups[i]))
        slot = (slot + 1) & mask;
      if (slots[slot] === 0) {
        rowNodes[known] = nodes[i];
        rowGroups[known] = groups[i];
        slots[slot] = ++known;
      }
      into[i] = slots[slot] - 1;
    }
    return known;
  },
};

export const subgraphLoops = (): SubgraphLoops => loadAddon() ?? referenceLoops;
