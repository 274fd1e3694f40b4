// RUN: xhlo-opt %s --mhlo-legalize-quant-to-math --check-rewrites > %t
// RUN: FileCheck %s < %t
// RUN: not grep quant %t
// RUN: xhlo-opt %s --xhlo-optimize --check-rewrites | FileCheck %s --check-prefix=KEPT

!a = tensor<4x!quant.uniform<u8:f32, 0.5:128>>
!b = tensor<4x!quant.uniform<u8:f32, 0.25:3>>

// Adding the stored 0 is adding -64, so no identity applies.
// CHECK-LABEL: @add
// CHECK-SAME: (%arg0: tensor<4xui8>) -> tensor<4xui8>
// CHECK: stablehlo.convert %arg0 : (tensor<4xui8>) -> tensor<4xi32>
// CHECK: stablehlo.add {{.*}} : tensor<4xf32>
// CHECK: stablehlo.round_nearest_even
// KEPT-LABEL: @add
// KEPT: stablehlo.add %arg0
func.func @add(%x: !a) -> !b {
  %c = stablehlo.constant() <{value = dense<0> : tensor<4xi8>}> : () -> !a
  %0 = stablehlo.add %x, %c : (!a, !a) -> !b
  return %0 : !b
}

!in = tensor<2x3x4x!quant.uniform<i8:f32:0, {0.5:1, 2.0}>>
!mid = tensor<3x4x2x!quant.uniform<i8:f32:2, {0.5:1, 2.0}>>
!out = tensor<4x2x3x!quant.uniform<i8:f32:1, {0.5:1, 2.0}>>

// CHECK-LABEL: @axis_moves
// CHECK: dense<{{\[\[}}5.000000e-01], [2.000000e+00]]> : tensor<2x1xf32>
// KEPT-LABEL: @axis_moves
// KEPT-NEXT: transpose %arg0, dims = [2, 0, 1] {{.*}} -> tensor<4x2x3x!quant.uniform<i8:f32:1, {5.000000e-01:1,2.000000e+00}>>
// KEPT-NEXT: uniform_dequantize
func.func @axis_moves(%x: !in) -> tensor<4x2x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (!in) -> !mid
  %1 = stablehlo.transpose %0, dims = [1, 2, 0] : (!mid) -> !out
  %2 = stablehlo.uniform_dequantize %1 : (!out) -> tensor<4x2x3xf32>
  return %2 : tensor<4x2x3xf32>
}

!row = tensor<1x2x!quant.uniform<i8:f32:1, {0.5, 2.0}>>
!column = tensor<2x1x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
!wide = tensor<3x2x!quant.uniform<i8:f32:1, {0.5, 2.0}>>
!tall = tensor<2x3x!quant.uniform<i8:f32:0, {0.5, 2.0}>>

// KEPT-LABEL: @transposes_vanish
// KEPT-NEXT: reshape %arg0 {{.*}} -> tensor<2x1x!quant.uniform<i8:f32:0,
// KEPT-NEXT: broadcast_in_dim %arg0, dims = [1, 0] {{.*}} -> tensor<2x3x!quant.uniform<i8:f32:0,
func.func @transposes_vanish(%x: !row) -> (!column, !tall) {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (!row) -> !column
  %1 = stablehlo.broadcast_in_dim %x, dims = [0, 1] : (!row) -> !wide
  %2 = stablehlo.transpose %1, dims = [1, 0] : (!wide) -> !tall
  return %0, %2 : !column, !tall
}

// CHECK: func.func private @declared(tensor<4xui8>)
func.func private @declared(!a)
