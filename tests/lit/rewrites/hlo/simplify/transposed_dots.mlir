// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

// CHECK-LABEL: func @folds
// CHECK-NEXT:    "mhlo.dot_general"(%arg0, %arg1) {{.*}}lhs_batching_dimensions = [1], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [1]
func.func @folds(%a: tensor<3x3x3xf32>, %b: tensor<3x3x4xf32>) -> tensor<3x3x4xf32> {
  %0 = mhlo.transpose %a, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %1 = mhlo.dot_general %0, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<3x3x3xf32>, tensor<3x3x4xf32>) -> tensor<3x3x4xf32>
  return %1 : tensor<3x3x4xf32>
}

// CHECK-LABEL: func @free_axes_would_move
// CHECK-NEXT:    mhlo.transpose
func.func @free_axes_would_move(%a: tensor<3x3x3xf32>, %b: tensor<3x4xf32>) -> tensor<3x3x4xf32> {
  %0 = mhlo.transpose %a, dims = [2, 0, 1] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %1 = mhlo.dot_general %0, %b, contracting_dims = [2] x [0] : (tensor<3x3x3xf32>, tensor<3x4xf32>) -> tensor<3x3x4xf32>
  return %1 : tensor<3x3x4xf32>
}
