// Binds the SE(3) convolution's kernels. src/engine/tensor/cuda/convolve.ts sequences them.
#include "cuda/kernels/convolve.h"

#include "cuda/exports.h"
#include "cuda/launch.h"

namespace {

Slots readSlots(Argument args) {
  const Argument sizes = args["sizes"];
  const auto outputs = sizes["outputs"].each([](Argument item) { return item.integer(); });
  const int64_t degrees = sizes["inputDegrees"].integer(), inputs = sizes["inputs"].integer(), units = sizes["units"].integer();
  require(degrees > 0 && degrees <= Slots::MOST_DEGREES && !outputs.empty() && outputs.size() <= Slots::MOST_DEGREES, "too many degrees, or too few");
  Slots op{};
  op.inputDegrees = degrees;
  op.outputDegrees = outputs.size();
  op.inputs = inputs;
  op.units = units;
  for (int32_t output = 0; output < op.outputDegrees; output++) {
    require(inputs > 0 && units > 0 && outputs[output] > 0 && outputs[output] <= INT32_MAX / inputs / units, "radial weights of the wrong shape");
    op.outputs[output] = outputs[output];
    op.widest = larger(op.widest, outputs[output]);
    for (int32_t input = 0; input < op.inputDegrees; input++) {
      for (int32_t f = 0; f <= 2 * smaller(input, output); f++) op.networkOf[op.slots++] = op.networks;
      op.firstSlot[++op.networks] = op.slots;
    }
  }
  op.atoms = sizes["atoms"].integer();
  op.pairs = sizes["pairs"].integer();
  op.first = args["first"].integer();
  op.count = args["count"].integer();
  require(op.first >= 0 && op.count >= 0 && op.count <= op.pairs - op.first && op.count <= INT32_MAX / units, "pairs that it lacks");
  return op;
}

float* valuesOf(Argument matrix, int64_t rows, int64_t columns) {
  require(static_cast<bool>(matrix), "no matrix");
  return matrix.matrix(rows, columns).data;
}

template <typename Pointer>
void readWeights(Argument list, const Slots& op, Pointer* weights) {
  const auto items = list.each([](Argument item) { return item; });
  require(static_cast<int32_t>(items.size()) == op.networks, "radial weights of the wrong shape");
  for (int32_t n = 0; n < op.networks; n++) weights[n] = valuesOf(items[n], int64_t{op.outputs[n / op.inputDegrees]} * op.inputs * op.couplings(n), op.units);
}

Contraction readContraction(Argument args) {
  Contraction op{readSlots(args)};
  const auto bases = args["bases"].each([](Argument item) { return item; });
  require(static_cast<int32_t>(bases.size()) == op.networks, "bases of the wrong shape");
  for (int32_t n = 0; n < op.networks; n++) op.bases[n] = valuesOf(bases[n], op.pairs, op.couplings(n) * (2 * (n / op.inputDegrees) + 1) * (2 * (n % op.inputDegrees) + 1));
  op.senders = args["senders"].indices(2 * op.pairs, op.atoms);
  op.features = valuesOf(args["features"], op.atoms * op.inputDegrees * op.inputDegrees, op.inputs);
  const Matrix messages = args["messages"].matrix();
  int64_t start = 0;
  for (int32_t l = 0; l < op.outputDegrees; l++) {
    op.messages[l] = messages.data + start;
    start += 2 * op.pairs * (2 * l + 1) * op.outputs[l];
  }
  require(start == messages.size(), "messages of the wrong shape");
  op.kernels = valuesOf(args["kernels"], op.slots * op.count, op.kernelSize());
  return op;
}

// Whether rows of this width can be read four values at a time.
bool isPacked(const float* rows, int32_t width) { return width % 4 == 0 && reinterpret_cast<uintptr_t>(rows) % 16 == 0; }

bool hasPackedMessages(const Contraction& op) {
  for (int32_t l = 0; l < op.outputDegrees; l++) {
    if (!isPacked(op.messages[l], op.outputs[l])) return false;
  }
  return true;
}

void packRadialWeights(Argument args) {
  PackRadialWeights op{readSlots(args)};
  readWeights(args["weights"], op, op.weights);
  op.packed = valuesOf(args["packed"], op.slots * op.kernelSize(), op.units);
  op.byOutput = args["byOutput"].flag();
  launch(op.slots, op.kernelSize() * op.units, op);
}

void unpackRadialWeights(Argument args) {
  UnpackRadialWeights op{readSlots(args)};
  readWeights(args["weights"], op, op.weights);
  op.packed = valuesOf(args["packed"], op.slots * op.kernelSize(), op.units);
  launch(op.slots, op.kernelSize() * op.units, op);
}

void spreadUnits(Argument args) {
  const Slots op = readSlots(args);
  launch(op.slots, op.count * op.units, SpreadUnits{op, valuesOf(args["hidden"], op.networks * op.pairs, op.units), valuesOf(args["bySlot"], op.slots * op.count, op.units)});
}

void collectUnits(Argument args) {
  const Slots op = readSlots(args);
  const int64_t rows = op.networks * op.pairs;
  launch(op.networks, op.count * op.units,
         CollectUnits{op, valuesOf(args["hidden"], rows, op.units), valuesOf(args["bySlot"], op.slots * op.count, op.units), valuesOf(args["ofHidden"], rows, op.units)});
}

void applyKernels(Argument args) {
  const Contraction op = readContraction(args);
  if (isPacked(op.features, op.inputs)) launch(op.count * op.outputDegrees, op.widest, ApplyKernels<4>{op, nullptr});
  else launch(op.count * op.outputDegrees, op.widest, ApplyKernels<1>{op, nullptr});
}

void applyKernelsBack(Argument args) {
  const Contraction op = readContraction(args);
  float* ofSent = valuesOf(args["ofSent"], 2 * op.pairs, op.inputDegrees * op.inputDegrees * op.inputs);
  if (hasPackedMessages(op)) launch(op.count * op.inputDegrees, op.inputs, ApplyKernelsBack<4>{op, ofSent});
  else launch(op.count * op.inputDegrees, op.inputs, ApplyKernelsBack<1>{op, ofSent});
}

void kernelGradients(Argument args) {
  const Contraction op = readContraction(args);
  if (hasPackedMessages(op)) launch(op.count * op.slots, op.inputs, KernelGradients<4>{op});
  else launch(op.count * op.slots, op.inputs, KernelGradients<1>{op});
}

void sumSent(Argument args) {
  const Slots op = readSlots(args);
  const int64_t components = op.inputDegrees * op.inputDegrees;
  const Edges outgoing = args["outgoing"].edges(2 * op.pairs);
  require(outgoing.destinations == op.atoms, "edges of other atoms");
  launch(op.atoms, components * op.inputs,
         SumSent{outgoing, args["ofSent"].matrix(2 * op.pairs, components * op.inputs), args["ofFeatures"].matrix(op.atoms * components, op.inputs)});
}

}  // namespace

void exportConvolution(Napi::Object exports) {
  define(exports, "packRadialWeights", packRadialWeights);
  define(exports, "unpackRadialWeights", unpackRadialWeights);
  define(exports, "spreadUnits", spreadUnits);
  define(exports, "collectUnits", collectUnits);
  define(exports, "applyKernels", applyKernels);
  define(exports, "applyKernelsBack", applyKernelsBack);
  define(exports, "kernelGradients", kernelGradients);
  define(exports, "sumSent", sumSent);
}
