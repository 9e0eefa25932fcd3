// TensorFlow's own ops, called by name. They pass the tape by, and include some that TensorFlow.js does not wrap.
import * as tf from "@tensorflow/tfjs-core";
import type { Attribute, Libtensorflow } from "./load.js";

type Operand = tf.Tensor | number;

const tensorOf = (operand: Operand): tf.Tensor => (typeof operand === "number" ? tf.scalar(operand) : operand);
const integers = (values: number | number[] | Int32Array): tf.Tensor => tf.tensor(values, undefined, "int32");

/** Matrices of float32. Each op leaves small tensors behind, so call them inside `tidy`. */
export function stockOps(library: Libtensorflow) {
  const { TF_ATTR_BOOL, TF_ATTR_INT } = library.binding;
  const flag = (name: string, value: boolean): Attribute => ({ name, type: TF_ATTR_BOOL, value });
  // The library infers the attributes that name types from the inputs, except those of lists.
  const run = (op: string, inputs: Operand[], ...attributes: Attribute[]): tf.Tensor =>
    library.executeSingleOutput(op, attributes, inputs.map(tensorOf));
  const binary = (op: string) => (a: Operand, b: Operand) => run(op, [a, b]);
  const zeros = (shape: number[]): tf.Tensor => run("Fill", [integers(shape), 0]);

  return {
    zeros,
    /** A second tensor over the same memory, for a result that its caller will dispose. */
    identity: (x: tf.Tensor) => run("Identity", [x]),
    add: binary("AddV2"),
    subtract: binary("Sub"),
    multiply: binary("Mul"),
    divide: binary("RealDiv"),
    less: binary("Less"),
    equal: binary("Equal"),
    sqrt: (x: tf.Tensor) => run("Sqrt", [x]),
    select: (condition: tf.Tensor, yes: Operand, no: Operand) => run("SelectV2", [condition, yes, no]),
    transpose: (x: tf.Tensor) => run("Transpose", [x, integers([1, 0])]),
    columnSums: (x: tf.Tensor) => run("Sum", [x, integers(0)]),
    product: (a: tf.Tensor, b: tf.Tensor, transposed?: "first" | "second") =>
      run("MatMul", [a, b], flag("transpose_a", transposed === "first"), flag("transpose_b", transposed === "second")),
    slice: (x: tf.Tensor, begin: number[], size: number[]) => run("Slice", [x, integers(begin), integers(size)]),
    reshape: (x: tf.Tensor, shape: number[]) => run("Reshape", [x, integers(Int32Array.from(shape))]),
    padRows: (x: tf.Tensor, extra: number) => run("Pad", [x, tf.tensor([0, extra, 0, 0], [2, 2], "int32")]),
    concat(parts: tf.Tensor[], axis: number): tf.Tensor {
      if (parts.length === 1) return run("Identity", parts);
      const { TF_ATTR_TYPE, TF_FLOAT, TF_INT32 } = library.binding;
      return run(
        "ConcatV2",
        [...parts, integers(axis)],
        { name: "N", type: TF_ATTR_INT, value: parts.length },
        { name: "T", type: TF_ATTR_TYPE, value: TF_FLOAT },
        { name: "Tidx", type: TF_ATTR_TYPE, value: TF_INT32 },
      );
    },
    gather: (table: tf.Tensor, rows: Int32Array) => run("GatherV2", [table, integers(rows), integers(0)]),
    scatter: (table: tf.Tensor, rows: Int32Array, values: tf.Tensor) =>
      run("TensorScatterUpdate", [table, tf.tensor(rows, [rows.length, 1], "int32"), values]),
    /** [count, width]: row s is the sum of the values whose segment is s. */
    segmentSum: (values: tf.Tensor, segments: Int32Array, count: number) =>
      run("UnsortedSegmentSum", [values, integers(segments), integers(count)]),
    /** The same of table[rows], without copying them. `segments` ascend. */
    gatheredSegmentSum: (table: tf.Tensor, rows: Int32Array, segments: Int32Array, count: number) =>
      run("SparseSegmentSumWithNumSegments", [table, integers(rows), integers(segments), integers(count)]),
  };
}

export type Ops = ReturnType<typeof stockOps>;
