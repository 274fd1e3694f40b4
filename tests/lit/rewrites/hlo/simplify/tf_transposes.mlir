// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: @identity
// CHECK-NEXT: return %arg0
func.func @identity(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %p = "tf.Const"() <{value = dense<[0, 1, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %1 = "tf.Identity"(%0) : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @compose
// CHECK-NEXT: dense<[2, 1, 0]>
// CHECK-NEXT: %0 = "tf.Transpose"(%arg0, %cst)
// CHECK-NEXT: return %0
func.func @compose(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %q = "tf.Const"() <{value = dense<[1, 0, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %1 = "tf.Transpose"(%0, %q) : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<4x3x2xf32>
  return %1 : tensor<4x3x2xf32>
}

// CHECK-LABEL: @unknown_permutations_stay
// CHECK-COUNT-2: "tf.Transpose"
func.func @unknown_permutations_stay(%x: tensor<3x3x3xf32>, %p: tensor<3xi32>) -> tensor<3x3x3xf32> {
  %0 = "tf.Transpose"(%x, %p) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// CHECK-LABEL: @only_a_unit_axis_moves
// CHECK-NEXT: dense<[3, 4, 1]>
// CHECK-NEXT: "tf.Reshape"(%arg0, %cst)
func.func @only_a_unit_axis_moves(%x: tensor<1x3x4xf32>) -> tensor<3x4x1xf32> {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<1x3x4xf32>, tensor<3xi32>) -> tensor<3x4x1xf32>
  return %0 : tensor<3x4x1xf32>
}

// CHECK-LABEL: @after_a_broadcast
// CHECK-NOT: tf.Transpose
// CHECK: "tf.BroadcastTo"{{.*}} -> tensor<3x4x2xf32>
// CHECK-NEXT: return
func.func @after_a_broadcast(%x: tensor<4xf32>) -> tensor<3x4x2xf32> {
  %s = "tf.Const"() <{value = dense<[2, 3, 4]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.BroadcastTo"(%x, %s) : (tensor<4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// BroadcastTo cannot reorder the axes of its operand.
// CHECK-LABEL: @reordering_a_broadcast_stays
// CHECK: "tf.Transpose"
func.func @reordering_a_broadcast_stays(%x: tensor<3x4xf32>) -> tensor<4x2x3xf32> {
  %s = "tf.Const"() <{value = dense<[2, 3, 4]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %p = "tf.Const"() <{value = dense<[2, 0, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.BroadcastTo"(%x, %s) : (tensor<3x4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<4x2x3xf32>
  return %1 : tensor<4x2x3xf32>
}

// CHECK-LABEL: @constant
// CHECK-NEXT: "tf.Const"() <{value = dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
// CHECK-NEXT: return
func.func @constant() -> tensor<3x2xi32> {
  %c = "tf.Const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %p = "tf.Const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Transpose"(%c, %p) : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// CHECK-LABEL: @matmul_flags_flip
// CHECK-NEXT: "tf.MatMul"(%arg0, %arg1) <{transpose_a = true, transpose_b = false}>
func.func @matmul_flags_flip(%a: tensor<7x5xcomplex<f32>>, %b: tensor<7x11xcomplex<f32>>) -> tensor<5x11xcomplex<f32>> {
  %p = "tf.Const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Transpose"(%a, %p) : (tensor<7x5xcomplex<f32>>, tensor<2xi32>) -> tensor<5x7xcomplex<f32>>
  %1 = "tf.Transpose"(%b, %p) : (tensor<7x11xcomplex<f32>>, tensor<2xi32>) -> tensor<11x7xcomplex<f32>>
  %2 = "tf.MatMul"(%0, %1) <{transpose_b = true}> : (tensor<5x7xcomplex<f32>>, tensor<11x7xcomplex<f32>>) -> tensor<5x11xcomplex<f32>>
  return %2 : tensor<5x11xcomplex<f32>>
}

// CHECK-LABEL: @matmul_keeps_an_unknown_permutation
// CHECK-NEXT: %0 = "tf.Transpose"
// CHECK-NEXT: "tf.MatMul"(%0, %arg0)
func.func @matmul_keeps_an_unknown_permutation(%a: tensor<3x3xf32>, %p: tensor<2xi32>) -> tensor<3x3xf32> {
  %0 = "tf.Transpose"(%a, %p) : (tensor<3x3xf32>, tensor<2xi32>) -> tensor<3x3xf32>
  %1 = "tf.MatMul"(%0, %a) : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: @batch_matmul_adjoint_flips
// CHECK-NEXT: "tf.BatchMatMulV2"(%arg0, %arg1) <{adj_x = true}>
func.func @batch_matmul_adjoint_flips(%x: tensor<2x4x3xf32>, %y: tensor<2x4x5xf32>) -> tensor<2x3x5xf32> {
  %p = "tf.Const"() <{value = dense<[0, 2, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x4x3xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %1 = "tf.BatchMatMulV2"(%0, %y) : (tensor<2x3x4xf32>, tensor<2x4x5xf32>) -> tensor<2x3x5xf32>
  return %1 : tensor<2x3x5xf32>
}

// CHECK-LABEL: @a_moved_batch_axis_stays
// CHECK: "tf.Transpose"
func.func @a_moved_batch_axis_stays(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  %1 = "tf.BatchMatMulV2"(%0, %x) : (tensor<3x3x3xf32>, tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// CHECK-LABEL: @a_complex_transpose_is_not_an_adjoint
// CHECK: "tf.Transpose"
func.func @a_complex_transpose_is_not_an_adjoint(%x: tensor<2x4x3xcomplex<f32>>) -> tensor<2x3x3xcomplex<f32>> {
  %p = "tf.Const"() <{value = dense<[0, 2, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x4x3xcomplex<f32>>, tensor<3xi32>) -> tensor<2x3x4xcomplex<f32>>
  %1 = "tf.BatchMatMulV2"(%0, %x) : (tensor<2x3x4xcomplex<f32>>, tensor<2x4x3xcomplex<f32>>) -> tensor<2x3x3xcomplex<f32>>
  return %1 : tensor<2x3x3xcomplex<f32>>
}
