// RUN: xhlo-opt %s --mhlo-expand-for-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @inner_products
// CHECK: stablehlo.multiply %arg0
// CHECK: stablehlo.reduce
// CHECK: stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0]
func.func @inner_products(%x: tensor<2x3x4xf32>, %y: tensor<3x4x2xf32>) -> (tensor<4x2xf32>, tensor<2x4x4x2xf32>) {
  %0 = stablehlo.dot_general %x, %y, batching_dims = [2, 0] x [1, 2], contracting_dims = [1] x [0] : (tensor<2x3x4xf32>, tensor<3x4x2xf32>) -> tensor<4x2xf32>
  %1 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x3x4xf32>, tensor<3x4x2xf32>) -> tensor<2x4x4x2xf32>
  return %0, %1 : tensor<4x2xf32>, tensor<2x4x4x2xf32>
}
