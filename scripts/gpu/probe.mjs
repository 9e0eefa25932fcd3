// Opens the first GPU and cuBLAS, and prints what it found as JSON. A process apart, so the check itself holds no GPU.
import { loadCublas, loadCudaAddon } from "../../dist/engine/native/cuda-addon.js";

const found = {};
try {
  const addon = loadCudaAddon();
  const [gpu] = addon.devices({});
  if (!gpu) throw new Error("the driver lists none");
  addon.open({ device: 0 });
  found.gpu = gpu;
  loadCublas(addon);
} catch (error) {
  found.error = error.message;
}
console.log(JSON.stringify(found));
