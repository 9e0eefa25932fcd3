const ERRORS = new Set(["loss", "mae", "rmse", "log_mae"]);

export const lowerIsBetter = (metric: string): boolean => ERRORS.has(metric);
