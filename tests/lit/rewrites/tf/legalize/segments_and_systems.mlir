// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @segment_max(
// CHECK: mhlo.scatter
// CHECK: mhlo.maximum
// CHECK: mhlo.select
func.func @segment_max(%x0: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %x1 = "tf.Const"() <{value = dense<[0, 0, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.SegmentMax"(%x0, %x1) : (tensor<3x2xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @sparse_mean(
// CHECK: mhlo.gather
// CHECK: mhlo.scatter
// CHECK: mhlo.divide
func.func @sparse_mean(%x0: tensor<4x2xf32>, %x1: tensor<3xi32>) -> tensor<3x2xf32> {
  %x2 = "tf.Const"() <{value = dense<[0, 0, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.SparseSegmentMean"(%x0, %x1, %x2) : (tensor<4x2xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @unknown_count(
// CHECK: mhlo.scatter
func.func @unknown_count(%x0: tensor<3x2xf32>, %x1: tensor<3xi32>) -> tensor<?x2xf32> {
  %0 = "tf.SegmentSum"(%x0, %x1) : (tensor<3x2xf32>, tensor<3xi32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: func.func @partition(
// CHECK: mhlo.slice
func.func @partition(%x0: tensor<3x2xf32>) -> tensor<2x2xf32> {
  %x1 = "tf.Const"() <{value = dense<[0, 1, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0, %1 = "tf.DynamicPartition"(%x0, %x1) : (tensor<3x2xf32>, tensor<3xi32>) -> (tensor<2x2xf32>, tensor<1x2xf32>)
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: func.func @unknown_partition(
// CHECK: tf.DynamicPartition
func.func @unknown_partition(%x0: tensor<3x2xf32>, %x1: tensor<3xi32>) -> tensor<?x2xf32> {
  %0, %1 = "tf.DynamicPartition"(%x0, %x1) : (tensor<3x2xf32>, tensor<3xi32>) -> (tensor<?x2xf32>, tensor<?x2xf32>)
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: func.func @to_dense(
// CHECK: mhlo.scatter
func.func @to_dense(%x2: tensor<2xf32>, %x3: tensor<f32>) -> tensor<2x3xf32> {
  %x0 = "tf.Const"() <{value = dense<[[0, 2], [1, 0]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %x1 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.SparseToDense"(%x0, %x1, %x2, %x3) : (tensor<2x2xi32>, tensor<2xi32>, tensor<2xf32>, tensor<f32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @unknown_dense_shape(
// CHECK: tf.SparseToDense
func.func @unknown_dense_shape(%x0: tensor<2xi32>, %x1: tensor<1xi32>, %x2: tensor<2xf32>, %x3: tensor<f32>) -> tensor<?xf32> {
  %0 = "tf.SparseToDense"(%x0, %x1, %x2, %x3) : (tensor<2xi32>, tensor<1xi32>, tensor<2xf32>, tensor<f32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @solve(
// CHECK: @lapack_dgetrf_ffi
// CHECK-COUNT-2: mhlo.triangular_solve
func.func @solve(%x0: tensor<2x3x3xf64>, %x1: tensor<2x3x1xf64>) -> tensor<2x3x1xf64> {
  %0 = "tf.MatrixSolve"(%x0, %x1) : (tensor<2x3x3xf64>, tensor<2x3x1xf64>) -> tensor<2x3x1xf64>
  return %0 : tensor<2x3x1xf64>
}

// CHECK-LABEL: func.func @unknown_inverse(
// CHECK: tf.MatrixInverse
func.func @unknown_inverse(%x0: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = "tf.MatrixInverse"(%x0) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @determinant(
// CHECK: @lapack_sgetrf_ffi
// CHECK: mhlo.exponential
func.func @determinant(%x0: tensor<2x3x3xf32>) -> tensor<2xf32> {
  %0 = "tf.MatrixDeterminant"(%x0) : (tensor<2x3x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @unknown_determinant(
// CHECK: tf.MatrixDeterminant
func.func @unknown_determinant(%x0: tensor<?x?xf32>) -> tensor<f32> {
  %0 = "tf.MatrixDeterminant"(%x0) : (tensor<?x?xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
