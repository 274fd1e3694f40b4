// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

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
// CHECK: mhlo.fft{{.*}}RFFT
func.func @real_transform(%x: tensor<4x6xf32>) -> tensor<4x3xcomplex<f32>> {
  %k0 = "tf.Const"() <{value = dense<[4, 5]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.RFFT2D"(%x, %k0) : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<4x3xcomplex<f32>>
  return %0 : tensor<4x3xcomplex<f32>>
}

// CHECK-LABEL: func.func @matrix_diag(
// CHECK: mhlo.select
func.func @matrix_diag(%x0: tensor<2x3xf32>) -> tensor<2x3x3xf32> {
  %0 = "tf.MatrixDiag"(%x0) : (tensor<2x3xf32>) -> tensor<2x3x3xf32>
  return %0 : tensor<2x3x3xf32>
}

// CHECK-LABEL: func.func @diag_part(
// CHECK: mhlo.slice{{.*}}strides = dense<7>
func.func @diag_part(%x0: tensor<2x3x2x3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.DiagPart"(%x0) : (tensor<2x3x2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @cross(
// CHECK: mhlo.subtract
// CHECK: mhlo.concatenate
func.func @cross(%x0: tensor<2x3xf32>, %x1: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.Cross"(%x0, %x1) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}
