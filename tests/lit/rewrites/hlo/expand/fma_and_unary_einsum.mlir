// RUN: xhlo-opt %s --mhlo-expand-for-loops --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --stablehlo-legalize-to-hlo --check-rewrites | not grep 'unary_einsum"'

// CHECK-LABEL: @fused_multiply_add
// CHECK: stablehlo.multiply {{.*}} : tensor<4xf64>
// CHECK-NOT: stablehlo.fma
func.func @fused_multiply_add(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.fma %a, %b, %c : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @one_operand
// CHECK: stablehlo.reduce{{.*}} across dimensions = [1]
// CHECK: stablehlo.transpose {{.*}}, dims = [2, 0, 1]
func.func @one_operand(%x: tensor<2x3x4x2xf32>) -> tensor<2x2x4xf32> {
  %0 = stablehlo.unary_einsum %x, config = "abcd->dac" : (tensor<2x3x4x2xf32>) -> tensor<2x2x4xf32>
  return %0 : tensor<2x2x4xf32>
}
