import { servePredictions } from "../processes/serve-predictions.js";
import { inspectModel, loadPredictor } from "../runs/predict.js";

servePredictions(loadPredictor, inspectModel);
