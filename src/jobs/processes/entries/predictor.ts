import { servePredictions } from "../../predictor/serve-predictions.js";
import { inspectModel, loadPredictor } from "../../runs/predict.js";

servePredictions(loadPredictor, inspectModel);
