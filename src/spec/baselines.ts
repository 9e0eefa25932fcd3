/** What each of a result's `baselines` answers, in words. */
export const BASELINE_NOTES: Record<string, string> = {
  majority: "always the commonest class",
  mean: "always the mean",
  last: "the same as last time",
  mlp: "the same features, without the graph",
  neighborMeans: "a perceptron on fixed means of the neighbours",
  fingerprint: "kernel ridge on Morgan fingerprints and descriptors",
  popular: "the most linked nodes first",
  frequent: "earlier partners first, the most frequent",
  neighbors: "what the two ends have in common",
};
