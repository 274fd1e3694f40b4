// RUN: xhlo-opt %s --mhlo-merge-dots --fast-math --check-rewrites | FileCheck %s

// CHECK-LABEL: @projections
// CHECK: %0 = stablehlo.dot_general %arg0, {{.*}} -> tensor<3x3xf32>
// CHECK-NEXT: stablehlo.slice %0 [0:3, 0:
// CHECK-NEXT: stablehlo.slice %0 [0:3, {{.}}:3]
// CHECK-NEXT: stablehlo.dot_general %arg0, %arg1
func.func @projections(%x: tensor<3x8xf32>, %u: tensor<8x2xf32>) -> (tensor<3x1xf32>, tensor<3x2xf32>, tensor<3x2xf32>) {
  %v = stablehlo.constant dense<[[1.0], [2.0], [3.0], [4.0], [5.0], [6.0], [7.0], [8.0]]> : tensor<8x1xf32>
  %w = stablehlo.constant dense<[[1.0, 0.0], [2.0, 1.0], [0.0, 3.0], [4.0, 1.0], [1.0, 5.0], [6.0, 0.0], [2.0, 7.0], [8.0, 3.0]]> : tensor<8x2xf32>
  %0 = stablehlo.dot_general %x, %v, contracting_dims = [1] x [0] : (tensor<3x8xf32>, tensor<8x1xf32>) -> tensor<3x1xf32>
  %1 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x8xf32>, tensor<8x2xf32>) -> tensor<3x2xf32>
  %2 = stablehlo.dot_general %x, %u, contracting_dims = [1] x [0] : (tensor<3x8xf32>, tensor<8x2xf32>) -> tensor<3x2xf32>
  return %0, %1, %2 : tensor<3x1xf32>, tensor<3x2xf32>, tensor<3x2xf32>
}
