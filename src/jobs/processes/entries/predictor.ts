import { servePredictions } from "../../predictor/serve-predictions.js";
import { inspectModel, loadPredictor, readMoleculesOnce } from "../../runs/predict.js";

servePredictions({ load: loadPredictor, inspect: inspectModel, readMolecules: readMoleculesOnce });
