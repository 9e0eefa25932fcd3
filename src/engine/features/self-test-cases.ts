// The GPU self-test's case for the feature cache: the device's holds the same rows as the host's.
import { type Case, distinct, featureTable, ROWS, SOURCES } from "../tensor/cuda/self-test-inputs.js";
import { FeatureCache, storeOf } from "./cache.js";

export const CACHE_CASES: Record<string, Case> = {
  "feature cache": {
    exact: true,
    run({ kernels, device }) {
      const table = featureTable(kernels);
      const cache = device ? device.cache(table, 90) : new FeatureCache(storeOf(table), 90);
      // The third request is larger than the cache.
      const results = [60, 60, ROWS, 60].flatMap((count, i) => {
        const { rows, missed } = cache.request(distinct(`request ${i}`, count, SOURCES))();
        return [rows, [missed()]];
      });
      cache.dispose();
      return results;
    },
  },
};
