// RUN: xhlo-opt %s --xla-legalize-tf | FileCheck %s

// CHECK-LABEL: func.func @min(
// CHECK: dense<0x7F800000>
// CHECK: applies mhlo.minimum across dimensions = [0, 2]
// CHECK: mhlo.reshape
func.func @min(%x: tensor<2x3x4xf32>) -> tensor<1x3x1xf32> {
  %k0 = "tf.Const"() <{value = dense<[-1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Min"(%x, %k0) <{keep_dims = true}> : (tensor<2x3x4xf32>, tensor<2xi32>) -> tensor<1x3x1xf32>
  return %0 : tensor<1x3x1xf32>
}

// CHECK-LABEL: func.func @sum(
// CHECK: applies mhlo.add across dimensions = [1]
func.func @sum(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Sum"(%x, %k0) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @integer_mean(
// CHECK: -> tensor<2x3xi64>
// CHECK: mhlo.divide
func.func @integer_mean(%x: tensor<2x3xi8>) -> tensor<2xi8> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Mean"(%x, %k0) : (tensor<2x3xi8>, tensor<i32>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// CHECK-LABEL: func.func @arg_max(
// CHECK: applies mhlo.maximum
// CHECK: applies mhlo.minimum
func.func @arg_max(%x: tensor<2x3xf32>) -> tensor<2xi64> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ArgMax"(%x, %k0) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// Five elements take three doublings.
// CHECK-LABEL: func.func @cumsum(
// CHECK: edge_padding_low = dense<1>
// CHECK: edge_padding_low = dense<2>
// CHECK: edge_padding_low = dense<4>
// CHECK-NOT: mhlo.pad
func.func @cumsum(%x: tensor<5xf32>) -> tensor<5xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Cumsum"(%x, %k0) : (tensor<5xf32>, tensor<i32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: func.func @exclusive_reverse(
// CHECK: edge_padding_low = dense<-1>
// CHECK: edge_padding_low = dense<-1>
// CHECK: mhlo.multiply
func.func @exclusive_reverse(%x: tensor<2xi32>) -> tensor<2xi32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Cumprod"(%x, %k0) <{exclusive = true, reverse = true}> : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func.func @top_k(
// CHECK: mhlo.topk
// CHECK: mhlo.convert
func.func @top_k(%x: tensor<2x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>) {
  %k0 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = "tf.TopKV2"(%x, %k0) : (tensor<2x5xf32>, tensor<i32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
  return %0#0, %0#1 : tensor<2x3xf32>, tensor<2x3xi64>
}

// CHECK-LABEL: func.func @einsum(
// CHECK: lhs_batching_dimensions = [1], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [2]
// CHECK: permutation = dense<[1, 0, 2]>
func.func @einsum(%x: tensor<2x3x4xf32>, %y: tensor<5x3x4xf32>) -> tensor<2x3x5xf32> {
  %0 = "tf.Einsum"(%x, %y) <{equation = "ibk,jbk->ibj"}> : (tensor<2x3x4xf32>, tensor<5x3x4xf32>) -> tensor<2x3x5xf32>
  return %0 : tensor<2x3x5xf32>
}

// CHECK-LABEL: func.func @einsum_swaps_its_operands(
// CHECK: "mhlo.dot_general"(%arg1, %arg0)
// CHECK-NOT: transpose
func.func @einsum_swaps_its_operands(%x: tensor<2x3xf32>, %y: tensor<3x4xf32>) -> tensor<4x2xf32> {
  %0 = "tf.Einsum"(%x, %y) <{equation = "ik,kj->ji"}> : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// CHECK-LABEL: func.func @einsum_with_unknown_sizes(
// CHECK: "mhlo.dot_general"(%arg0, %arg1)
func.func @einsum_with_unknown_sizes(%x: tensor<?x?x3xf32>, %y: tensor<3x4xf32>) -> tensor<?x?x4xf32> {
  %0 = "tf.Einsum"(%x, %y) <{equation = "...k,kj->...j"}> : (tensor<?x?x3xf32>, tensor<3x4xf32>) -> tensor<?x?x4xf32>
  return %0 : tensor<?x?x4xf32>
}

// CHECK-LABEL: func.func @trace(
// CHECK: mhlo.select
// CHECK: across dimensions = [0, 2]
func.func @trace(%x: tensor<3x2x3xf32>) -> tensor<2xf32> {
  %0 = "tf.Einsum"(%x) <{equation = "aba->b"}> : (tensor<3x2x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @band(
// CHECK: mhlo.compare LE
// CHECK: mhlo.select
func.func @band(%x: tensor<2x3x4xf32>, %y: tensor<i32>) -> tensor<2x3x4xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.MatrixBandPart"(%x, %y, %k0) : (tensor<2x3x4xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @one_diagonal(
// CHECK-NOT: gather
// CHECK: start_indices = dense<[0, 4]> {{.*}} strides = dense<[1, 5]>
func.func @one_diagonal(%x: tensor<2x3x4xf32>, %y: tensor<f32>) -> tensor<2x2xf32> {
  %k0 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.MatrixDiagPartV3"(%x, %k0, %y) : (tensor<2x3x4xf32>, tensor<i32>, tensor<f32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: func.func @several_diagonals(
// CHECK: mhlo.gather
// CHECK: mhlo.select
func.func @several_diagonals(%x: tensor<3x4xf32>, %y: tensor<f32>) -> tensor<3x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[-1, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.MatrixDiagPartV3"(%x, %k0, %y) : (tensor<3x4xf32>, tensor<2xi32>, tensor<f32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: func.func @diagonal_matrix(
// CHECK-NOT: gather
// CHECK: mhlo.select
func.func @diagonal_matrix(%x: tensor<2x3xf32>, %y: tensor<f32>) -> tensor<2x4x4xf32> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %k2 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.MatrixDiagV3"(%x, %k0, %k1, %k2, %y) : (tensor<2x3xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<f32>) -> tensor<2x4x4xf32>
  return %0 : tensor<2x4x4xf32>
}

// CHECK-LABEL: func.func @set_diagonals(
// CHECK: mhlo.gather
// CHECK: mhlo.select {{.*}}, %arg0
func.func @set_diagonals(%x: tensor<3x4xf32>, %y: tensor<2x3xf32>) -> tensor<3x4xf32> {
  %k0 = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.MatrixSetDiagV3"(%x, %y, %k0) : (tensor<3x4xf32>, tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// CHECK-LABEL: func.func @cholesky(
// CHECK: mhlo.cholesky{{.*}}lower = true
// CHECK: mhlo.select
func.func @cholesky(%x: tensor<2x3x3xf32>) -> tensor<2x3x3xf32> {
  %0 = "tf.Cholesky"(%x) : (tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  return %0 : tensor<2x3x3xf32>
}

// CHECK-LABEL: func.func @solve(
// CHECK: "mhlo.broadcast_in_dim"(%arg0)
// CHECK: mhlo.triangular_solve{{.*}}ADJOINT
func.func @solve(%x: tensor<3x3xf32>, %y: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = "tf.MatrixTriangularSolve"(%x, %y) <{adjoint = true}> : (tensor<3x3xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @real_transform(
// CHECK: mhlo.slice
// CHECK: mhlo.pad
// CHECK: mhlo.fft{{.*}}RFFT
func.func @real_transform(%x: tensor<3x6xf32>) -> tensor<4x3xcomplex<f32>> {
  %k0 = "tf.Const"() <{value = dense<[4, 5]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.RFFT2D"(%x, %k0) : (tensor<3x6xf32>, tensor<2xi32>) -> tensor<4x3xcomplex<f32>>
  return %0 : tensor<4x3xcomplex<f32>>
}
