// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @both_flags
// CHECK-NEXT: %0 = "mhlo.transpose"(%arg0) <{permutation = dense<[1, 0]> : tensor<2xi64>}> : (tensor<7x5xf32>) -> tensor<5x7xf32>
// CHECK-NEXT: %1 = "mhlo.transpose"(%arg1) <{permutation = dense<[1, 0]> : tensor<2xi64>}> : (tensor<11x7xf32>) -> tensor<7x11xf32>
// CHECK-NEXT: %2 = "mhlo.dot"(%0, %1) <{precision_config = [#mhlo<precision DEFAULT>, #mhlo<precision DEFAULT>]}> : (tensor<5x7xf32>, tensor<7x11xf32>) -> tensor<5x11xf32>
// CHECK-NEXT: return %2
func.func @both_flags(%a: tensor<7x5xf32>, %b: tensor<11x7xf32>) -> tensor<5x11xf32> {
  %0 = "tf.MatMul"(%a, %b) <{transpose_a = true, transpose_b = true}> : (tensor<7x5xf32>, tensor<11x7xf32>) -> tensor<5x11xf32>
  return %0 : tensor<5x11xf32>
}

// CHECK-LABEL: func.func @no_flag
// CHECK-NEXT: "mhlo.dot"(%arg0, %arg1)
func.func @no_flag(%a: tensor<5x7xf32>, %b: tensor<7x11xf32>) -> tensor<5x11xf32> {
  %0 = "tf.MatMul"(%a, %b) : (tensor<5x7xf32>, tensor<7x11xf32>) -> tensor<5x11xf32>
  return %0 : tensor<5x11xf32>
}

// A flag transposes, and never conjugates.
// CHECK-LABEL: func.func @complex_flag
// CHECK-NEXT: %0 = "mhlo.transpose"(%arg0)
// CHECK-NEXT: "mhlo.dot"(%0, %arg1)
func.func @complex_flag(%a: tensor<3x2xcomplex<f32>>, %b: tensor<3x4xcomplex<f32>>) -> tensor<2x4xcomplex<f32>> {
  %0 = "tf.MatMul"(%a, %b) {transpose_a = true} : (tensor<3x2xcomplex<f32>>, tensor<3x4xcomplex<f32>>) -> tensor<2x4xcomplex<f32>>
  return %0 : tensor<2x4xcomplex<f32>>
}

// CHECK-LABEL: func.func @unranked
// CHECK-NEXT: %0 = "mhlo.transpose"(%arg0) {{.*}} -> tensor<?x?xf32>
// CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<*xf32> to tensor<?x?xf32>
// CHECK-NEXT: "mhlo.dot"(%0, %cast)
func.func @unranked(%a: tensor<*xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.MatMul"(%a, %b) <{transpose_a = true}> : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @batches_broadcast
// CHECK-NEXT: %0 = "mhlo.broadcast_in_dim"(%arg0) <{broadcast_dimensions = dense<[1, 2, 3]> : tensor<3xi64>}> {{.*}} -> tensor<4x3x2x6xf32>
// CHECK-NEXT: %1 = "mhlo.broadcast_in_dim"(%arg1) {{.*}} -> tensor<4x3x5x6xf32>
// CHECK-NEXT: "mhlo.dot_general"(%0, %1) <{dot_dimension_numbers = #mhlo.dot<lhs_batching_dimensions = [0, 1], rhs_batching_dimensions = [0, 1], lhs_contracting_dimensions = [3], rhs_contracting_dimensions = [3]>
func.func @batches_broadcast(%x: tensor<3x2x6xf32>, %y: tensor<4x1x5x6xf32>) -> tensor<4x3x2x5xf32> {
  %0 = "tf.BatchMatMulV2"(%x, %y) <{adj_y = true}> : (tensor<3x2x6xf32>, tensor<4x1x5x6xf32>) -> tensor<4x3x2x5xf32>
  return %0 : tensor<4x3x2x5xf32>
}

// CHECK-LABEL: func.func @adjoint_conjugates
// CHECK-NEXT: %0 = mhlo.real %arg0
// CHECK-NEXT: %1 = mhlo.imag %arg0
// CHECK-NEXT: %2 = mhlo.negate %1
// CHECK-NEXT: %3 = mhlo.complex %0, %2
// CHECK-NEXT: "mhlo.dot_general"(%3, %arg1) {{.*}}lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]
func.func @adjoint_conjugates(%x: tensor<3x2xcomplex<f32>>, %y: tensor<3x4xcomplex<f32>>) -> tensor<2x4xcomplex<f32>> {
  %0 = "tf.BatchMatMulV3"(%x, %y) <{adj_x = true}> : (tensor<3x2xcomplex<f32>>, tensor<3x4xcomplex<f32>>) -> tensor<2x4xcomplex<f32>>
  return %0 : tensor<2x4xcomplex<f32>>
}

// CHECK-LABEL: func.func @batch_of_unknown_rank_stays
// CHECK-NEXT: "tf.BatchMatMulV2"
func.func @batch_of_unknown_rank_stays(%x: tensor<*xf32>, %y: tensor<3x4xf32>) -> tensor<*xf32> {
  %0 = "tf.BatchMatMulV2"(%x, %y) : (tensor<*xf32>, tensor<3x4xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
