// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --xhlo-to-loops --check-rewrites | FileCheck %s --check-prefix=LOOPS

// CHECK-LABEL: @both_operands
// CHECK-NEXT: %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [0] x [1]
// CHECK-NEXT: return %0

// The transposes have become subscripts.
// LOOPS-LABEL: @both_operands
// LOOPS: loop.nest (%[[I:.*]] < 5, %[[J:.*]] < 11) reduce (%[[K:.*]] < 7) {
// LOOPS-NEXT: loop.load %arg0[%[[K]], %[[I]]] : memref<7x5xf32>
// LOOPS-NEXT: loop.load %arg1[%[[J]], %[[K]]] : memref<11x7xf32>
// LOOPS-NEXT: arith.mulf
// LOOPS-NEXT: loop.load %0[%[[I]], %[[J]]]
// LOOPS-NEXT: arith.addf
// LOOPS-NEXT: loop.store %{{.*}}, %0[%[[I]], %[[J]]]
func.func @both_operands(%a: tensor<7x5xf32>, %b: tensor<11x7xf32>) -> tensor<5x11xf32> {
  %0 = stablehlo.transpose %a, dims = [1, 0] : (tensor<7x5xf32>) -> tensor<5x7xf32>
  %1 = stablehlo.transpose %b, dims = [1, 0] : (tensor<11x7xf32>) -> tensor<7x11xf32>
  %2 = stablehlo.dot %0, %1 : (tensor<5x7xf32>, tensor<7x11xf32>) -> tensor<5x11xf32>
  return %2 : tensor<5x11xf32>
}

// CHECK-LABEL: @batch_axis
// CHECK-NEXT: dot_general %arg0, %arg1, batching_dims = [1] x [0], contracting_dims = [0] x [1]
func.func @batch_axis(%a: tensor<4x2x3xf32>, %b: tensor<2x4x5xf32>) -> tensor<2x3x5xf32> {
  %0 = stablehlo.transpose %a, dims = [1, 2, 0] : (tensor<4x2x3xf32>) -> tensor<2x3x4xf32>
  %1 = stablehlo.dot_general %0, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<2x3x4xf32>, tensor<2x4x5xf32>) -> tensor<2x3x5xf32>
  return %1 : tensor<2x3x5xf32>
}

// Without the transpose, the result's first two axes would be swapped.
// CHECK-LABEL: @reordered_free_axes_stay
// CHECK-NEXT: stablehlo.transpose
func.func @reordered_free_axes_stay(%a: tensor<3x3x4xf32>, %b: tensor<4x5xf32>) -> tensor<3x3x5xf32> {
  %0 = stablehlo.transpose %a, dims = [1, 0, 2] : (tensor<3x3x4xf32>) -> tensor<3x3x4xf32>
  %1 = stablehlo.dot_general %0, %b, contracting_dims = [2] x [0] : (tensor<3x3x4xf32>, tensor<4x5xf32>) -> tensor<3x3x5xf32>
  return %1 : tensor<3x3x5xf32>
}
