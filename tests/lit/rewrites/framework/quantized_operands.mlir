// RUN: xhlo-opt %s -p 'apply-rules{names=drop_tf_identity,legalize_pass_through,legalize_assert,split_shape_n,drop_hint,expand_quantize}' --check-rewrites | FileCheck %s

// A rule that does not say `quantized=True` leaves every op on quantised values alone.

!q = tensor<2x2x!quant.uniform<i8:f32, 0.5>>

// CHECK-LABEL: @tf(
// CHECK-NEXT: "tf.Identity"
// CHECK-NEXT: "tf.Snapshot"
// CHECK-NEXT: "tf.Assert"
// CHECK-NEXT: "tf.ShapeN"
func.func @tf(%x: !q, %holds: tensor<i1>) -> tensor<2xi32> {
  %0 = "tf.Identity"(%x) : (!q) -> !q
  %1 = "tf.Snapshot"(%0) : (!q) -> !q
  "tf.Assert"(%holds, %1) : (tensor<i1>, !q) -> ()
  %2 = "tf.ShapeN"(%1) : (!q) -> tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @hint(
// CHECK-NEXT: mhlo.optimization_barrier
func.func @hint(%x: !q) -> !q {
  %0 = mhlo.optimization_barrier %x : !q
  return %0 : !q
}

// The scale cannot be broadcast to an unknown rank.
// CHECK-LABEL: @unknown_rank(
// CHECK-NEXT: mhlo.uniform_dequantize
func.func @unknown_rank(%x: tensor<*x!quant.uniform<i8:f32, 0.5>>) -> tensor<*xf32> {
  %0 = mhlo.uniform_dequantize %x : (tensor<*x!quant.uniform<i8:f32, 0.5>>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
