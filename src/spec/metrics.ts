// The validation scores that can pick a job's best epoch.

export const TASK_METRICS = {
  "node-classification": ["acc", "macro_f1", "ap", "auc", "loss"],
  "node-regression": ["mae", "rmse", "r2", "loss"],
  "link-prediction": ["recall_20", "ndcg_20", "auc", "mrr", "hits_10", "loss"],
  "graph-classification": ["acc", "macro_f1", "ap", "auc", "loss"],
  "graph-regression": ["mae", "rmse", "r2", "loss"],
} as const;

const ERRORS = new Set(["loss", "mae", "rmse"]);

export const lowerIsBetter = (metric: string): boolean => ERRORS.has(metric);
