/** Why a stated limit has no trial. */
export const UNTRIED = {
  "sources.fetchSeconds": "it takes five minutes; a download has the same timer as in sources.searchSeconds",
  keptRuns: "nothing is refused, and it takes minutes to reach; test/queue/stores.test.ts passes a lower limit",
  sharedCacheEntries:
    "nothing is refused, and it takes a minute to reach; test/stores/both.test.ts passes a lower limit",
  sharedUsageBytes: "nothing is refused, and it takes a million model requests to reach",
  queuedSpans: "nothing is refused; test/serving/observing.test.ts passes it within one process",
};
