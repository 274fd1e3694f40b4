// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

// CHECK-LABEL: @compute_first
// CHECK-NEXT: dense<3.000000e+00> : tensor<6xf32>
// CHECK-NEXT: add %arg0, %cst : tensor<6xf32>
// CHECK-NEXT: broadcast_in_dim %0, dims = [1]
// CHECK-NEXT: broadcast_in_dim %arg0, dims = [0]
// CHECK-NEXT: multiply %1, %2 : tensor<6x6xf32>
func.func @compute_first(%x: tensor<6xf32>) -> tensor<6x6xf32> {
  %c = stablehlo.constant dense<3.0> : tensor<6x6xf32>
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<6xf32>) -> tensor<6x6xf32>
  %1 = stablehlo.add %0, %c : tensor<6x6xf32>
  %2 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<6xf32>) -> tensor<6x6xf32>
  %3 = stablehlo.multiply %1, %2 : tensor<6x6xf32>
  return %3 : tensor<6x6xf32>
}
