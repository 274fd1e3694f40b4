// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: func @identity
// CHECK-NEXT:    return %arg0, %arg0
func.func @identity(%x: tensor<3x3xf32>) -> (tensor<3x3xf32>, tensor<3x3xf32>) {
  %p = "tf.Const"() {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<3x3xf32>, tensor<2xi32>) -> tensor<3x3xf32>
  %1 = mhlo.transpose %x, dims = [0, 1] : (tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0, %1 : tensor<3x3xf32>, tensor<3x3xf32>
}

// CHECK-LABEL: func @merge
// CHECK-NEXT:    "mhlo.transpose"(%arg0) <{permutation = dense<[2, 1, 0]>
// CHECK-NEXT:    return
func.func @merge(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %0 = mhlo.transpose %x, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %1 = mhlo.transpose %0, dims = [1, 0, 2] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// CHECK-LABEL: func @merge_tf
// CHECK-NEXT:    dense<[2, 0, 1]>
// CHECK-NEXT:    "tf.Transpose"(%arg0
// CHECK-NEXT:    return
func.func @merge_tf(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %p = "tf.Const"() {value = dense<[1, 2, 0]> : tensor<3xi64>} : () -> tensor<3xi64>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x3x4xf32>, tensor<3xi64>) -> tensor<3x4x2xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<3x4x2xf32>, tensor<3xi64>) -> tensor<4x2x3xf32>
  return %1 : tensor<4x2x3xf32>
}

// CHECK-LABEL: func @broadcast
// CHECK-NEXT:    "mhlo.broadcast_in_dim"(%arg0) <{broadcast_dimensions = dense<2>
// CHECK-NEXT:    return
func.func @broadcast(%x: tensor<3xf32>) -> tensor<3x3x3xf32> {
  %0 = mhlo.broadcast_in_dim %x, dims = [0] : (tensor<3xf32>) -> tensor<3x3x3xf32>
  %1 = mhlo.transpose %0, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// The second transpose reorders the axes of the operand, which BroadcastTo cannot do.
// CHECK-LABEL: func @broadcast_to
// CHECK:         "tf.Reshape"(%arg0, {{.*}} -> tensor<3x4x1xf32>
// CHECK:         "tf.BroadcastTo"({{.*}} -> tensor<3x4x2xf32>
// CHECK-NEXT:    "tf.Transpose"({{.*}} -> tensor<4x2x3xf32>
func.func @broadcast_to(%x: tensor<3x4xf32>) -> (tensor<3x4x2xf32>, tensor<4x2x3xf32>) {
  %shape = "tf.Const"() {value = dense<[2, 3, 4]> : tensor<3xi32>} : () -> tensor<3xi32>
  %p = "tf.Const"() {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %q = "tf.Const"() {value = dense<[2, 0, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %0 = "tf.BroadcastTo"(%x, %shape) : (tensor<3x4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %2 = "tf.Transpose"(%0, %q) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<4x2x3xf32>
  return %1, %2 : tensor<3x4x2xf32>, tensor<4x2x3xf32>
}

// CHECK-LABEL: func @unit_axes
// CHECK-NEXT:    mhlo.reshape %arg0 : (tensor<1x3x3xf32>) -> tensor<3x3x1xf32>
// CHECK-NEXT:    "mhlo.transpose"(%arg0) {{.*}} -> tensor<3x1x3xf32>
func.func @unit_axes(%x: tensor<1x3x3xf32>) -> (tensor<3x3x1xf32>, tensor<3x1x3xf32>) {
  %0 = mhlo.transpose %x, dims = [1, 2, 0] : (tensor<1x3x3xf32>) -> tensor<3x3x1xf32>
  %1 = mhlo.transpose %x, dims = [2, 0, 1] : (tensor<1x3x3xf32>) -> tensor<3x1x3xf32>
  return %0, %1 : tensor<3x3x1xf32>, tensor<3x1x3xf32>
}

// CHECK-LABEL: func @matmul
// CHECK-NEXT:    "tf.MatMul"(%arg0, %arg1) <{{{.*}}transpose_a = true, transpose_b = false
// CHECK-NEXT:    return
func.func @matmul(%a: tensor<3x2xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %p = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tf.Transpose"(%a, %p) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %1 = "tf.Transpose"(%b, %p) : (tensor<3x4xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  %2 = "tf.MatMul"(%0, %1) {transpose_a = false, transpose_b = true} : (tensor<2x3xf32>, tensor<4x3xf32>) -> tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// Only a swap of the last two axes folds.
// CHECK-LABEL: func @batch_matmul
// CHECK:         %[[CYCLED:.*]] = "tf.Transpose"(%arg0
// CHECK-NEXT:    "tf.BatchMatMulV2"(%arg0, %[[CYCLED]]) <{adj_x = true, adj_y = false
func.func @batch_matmul(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %swap = "tf.Const"() {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %cycle = "tf.Const"() {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %swap) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  %1 = "tf.Transpose"(%x, %cycle) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  %2 = "tf.BatchMatMulV2"(%0, %1) {adj_x = false, adj_y = false} : (tensor<3x3x3xf32>, tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %2 : tensor<3x3x3xf32>
}

// CHECK-LABEL: func @adjoint_would_conjugate
// CHECK:         "tf.Transpose"
// CHECK-NEXT:    adj_x = false, adj_y = false
func.func @adjoint_would_conjugate(%x: tensor<2x3x3xcomplex<f32>>) -> tensor<2x3x3xcomplex<f32>> {
  %swap = "tf.Const"() {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %swap) : (tensor<2x3x3xcomplex<f32>>, tensor<3xi32>) -> tensor<2x3x3xcomplex<f32>>
  %1 = "tf.BatchMatMulV2"(%0, %x) {adj_x = false, adj_y = false} : (tensor<2x3x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>) -> tensor<2x3x3xcomplex<f32>>
  return %1 : tensor<2x3x3xcomplex<f32>>
}
