// Tensors and their lifetimes. They are TensorFlow.js's, which nothing outside this folder imports.
export { dispose, keep, reshape as viewAs, Tensor, tensor, tidy, Variable, variable } from "@tensorflow/tfjs-core";
