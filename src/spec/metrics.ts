const ERRORS = new Set(["loss", "mae", "rmse"]);

export const lowerIsBetter = (metric: string): boolean => ERRORS.has(metric);
