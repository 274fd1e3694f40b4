// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: @identity
// CHECK-NEXT: return %arg0
func.func @identity(%x: tensor<?x3x4xf32>) -> tensor<?x3x4xf32> {
  %0 = stablehlo.transpose %x, dims = [0, 1, 2] : (tensor<?x3x4xf32>) -> tensor<?x3x4xf32>
  return %0 : tensor<?x3x4xf32>
}

// The type stays, but the elements move.
// CHECK-LABEL: @cycle_of_equal_sizes_stays
// CHECK-NEXT: transpose %arg0, dims = [1, 2, 0]
func.func @cycle_of_equal_sizes_stays(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %0 : tensor<3x3x3xf32>
}

// CHECK-LABEL: @compose
// CHECK-NEXT: %0 = stablehlo.transpose %arg0, dims = [2, 1, 0]
// CHECK-NEXT: return %0
func.func @compose(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0, 2] : (tensor<3x4x2xf32>) -> tensor<4x3x2xf32>
  return %1 : tensor<4x3x2xf32>
}

// CHECK-LABEL: @inverses_cancel
// CHECK-NEXT: return %arg0
func.func @inverses_cancel(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %1 = stablehlo.transpose %0, dims = [2, 0, 1] : (tensor<3x4x2xf32>) -> tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @a_cycle_is_not_its_own_inverse
// CHECK-NEXT: transpose %arg0, dims = [2, 0, 1]
func.func @a_cycle_is_not_its_own_inverse(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %1 = stablehlo.transpose %0, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// CHECK-LABEL: @only_a_unit_axis_moves
// CHECK-NEXT: stablehlo.reshape %arg0 : (tensor<1x3x4xf32>) -> tensor<3x4x1xf32>
func.func @only_a_unit_axis_moves(%x: tensor<1x3x4xf32>) -> tensor<3x4x1xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<1x3x4xf32>) -> tensor<3x4x1xf32>
  return %0 : tensor<3x4x1xf32>
}

// CHECK-LABEL: @other_axes_move_too
// CHECK-NEXT: stablehlo.transpose
func.func @other_axes_move_too(%x: tensor<1x3x3xf32>) -> tensor<3x1x3xf32> {
  %0 = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<1x3x3xf32>) -> tensor<3x1x3xf32>
  return %0 : tensor<3x1x3xf32>
}

// CHECK-LABEL: @after_a_broadcast
// CHECK-NEXT: %0 = stablehlo.broadcast_in_dim %arg0, dims = [2] : (tensor<2xf32>) -> tensor<3x4x2xf32>
// CHECK-NEXT: return %0
func.func @after_a_broadcast(%x: tensor<2xf32>) -> tensor<3x4x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<2xf32>) -> tensor<2x3x4xf32>
  %1 = stablehlo.transpose %0, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @constant
// CHECK-NEXT: stablehlo.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
// CHECK-NEXT: return
func.func @constant() -> tensor<3x2xi32> {
  %c = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %0 = stablehlo.transpose %c, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// CHECK-LABEL: @a_dot_is_left_alone
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: stablehlo.dot %0, %arg1
func.func @a_dot_is_left_alone(%a: tensor<7x5xf32>, %b: tensor<7x11xf32>) -> tensor<5x11xf32> {
  %0 = stablehlo.transpose %a, dims = [1, 0] : (tensor<7x5xf32>) -> tensor<5x7xf32>
  %1 = stablehlo.dot %0, %b : (tensor<5x7xf32>, tensor<7x11xf32>) -> tensor<5x11xf32>
  return %1 : tensor<5x11xf32>
}
