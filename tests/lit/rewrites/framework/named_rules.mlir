// `apply-rules` applies only the rules that it names, so nothing folds these ops first.
// RUN: xhlo-opt %s --check-rewrites -p 'apply-rules{names=widen_dot,widen_reduce,legalize_invert_permutation,legalize_where,legalize_broadcast_args,legalize_concat_offset}' | FileCheck %s

// CHECK-LABEL: @narrow_sums
// CHECK: "mhlo.dot_general"{{.*}} -> tensor<2x4xf32>
// CHECK-NEXT: mhlo.convert {{.*}} -> tensor<2x4xbf16>
// CHECK: mhlo.reduce{{.*}} -> tensor<2xf32>
// CHECK-NEXT: mhlo.convert {{.*}} -> tensor<2xbf16>
func.func @narrow_sums(%a: tensor<2x3xbf16>, %b: tensor<3x4xbf16>) -> tensor<2xbf16> {
  %zero = mhlo.constant dense<0.0> : tensor<bf16>
  %0 = "mhlo.dot"(%a, %b) : (tensor<2x3xbf16>, tensor<3x4xbf16>) -> tensor<2x4xbf16>
  %1 = mhlo.reduce(%0 init: %zero) applies mhlo.add across dimensions = [1] : (tensor<2x4xbf16>, tensor<bf16>) -> tensor<2xbf16>
  return %1 : tensor<2xbf16>
}

// CHECK-LABEL: @wide_sums
// CHECK-NOT: mhlo.convert
// CHECK: return
func.func @wide_sums(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2xf32> {
  %zero = mhlo.constant dense<0.0> : tensor<f32>
  %0 = "mhlo.dot"(%a, %b) : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = mhlo.reduce(%0 init: %zero) applies mhlo.add across dimensions = [1] : (tensor<2x4xf32>, tensor<f32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @positions
// CHECK: mhlo.scatter
// CHECK: mhlo.constant dense<{{\[\[}}0], [2]]>
func.func @positions() -> (tensor<3xi32>, tensor<2x1xi64>) {
  %p = "tf.Const"() {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %c = "tf.Const"() {value = dense<[true, false, true]> : tensor<3xi1>} : () -> tensor<3xi1>
  %0 = "tf.InvertPermutation"(%p) : (tensor<3xi32>) -> tensor<3xi32>
  %1 = "tf.Where"(%c) : (tensor<3xi1>) -> tensor<2x1xi64>
  return %0, %1 : tensor<3xi32>, tensor<2x1xi64>
}

// CHECK-LABEL: @shapes
// CHECK: mhlo.select
// CHECK-NOT: tf.ConcatOffset
func.func @shapes() -> (tensor<3xi32>, tensor<3xi32>) {
  %s = "tf.Const"() {value = dense<[2, 1, 4]> : tensor<3xi32>} : () -> tensor<3xi32>
  %t = "tf.Const"() {value = dense<[3, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %axis = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.BroadcastArgs"(%s, %t) : (tensor<3xi32>, tensor<2xi32>) -> tensor<3xi32>
  %1:2 = "tf.ConcatOffset"(%axis, %s, %s) : (tensor<i32>, tensor<3xi32>, tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>)
  return %0, %1#1 : tensor<3xi32>, tensor<3xi32>
}
