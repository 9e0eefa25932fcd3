import { servePredictions } from "../processes/serve-predictions.js";
import { loadPredictor } from "../runs/predict.js";

servePredictions(loadPredictor);
