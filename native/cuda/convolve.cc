#include "cuda/kernels/convolve.h"

#include "cuda/exports.h"
#include "cuda/launch.h"

namespace {

Rotation readRotation(Argument args) {
  const Coupling op = args.coupling();
  return {op, args["rotated"].matrix(2 * op.hidden.rows, op.to * op.inputs * op.couplings)};
}

void rotate(Argument args) {
  const Rotation rotation = readRotation(args);
  launch(rotation.rotated.rows, rotation.rotated.columns, Rotate{rotation});
}

void rotateBack(Argument args) {
  const Rotation rotation = readRotation(args);
  const Matrix ofSent = args["ofSent"].matrix(rotation.rotated.rows, rotation.op.from * rotation.op.inputs);
  launch(ofSent.rows, ofSent.columns, RotateBack{rotation, ofSent});
}

void pairProducts(Argument args) {
  const int32_t rows = args["rows"].integer(), columns = args["columns"].integer(), depth = args["depth"].integer();
  const int64_t pairs = args["result"]["rows"].integer();
  launch(pairs, rows * columns,
         PairProducts{args["left"].matrix(pairs, rows * depth), args["right"].matrix(pairs, depth * columns), args["result"].matrix(pairs, rows * columns),
                      rows, columns, depth, args["leftTransposed"].flag(), args["rightTransposed"].flag(), args["add"].flag()});
}

}  // namespace

void exportConvolution(Napi::Object exports) {
  define(exports, "rotate", rotate);
  define(exports, "rotateBack", rotateBack);
  define(exports, "pairProducts", pairProducts);
}
