// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

!m = tensor<4x6xf32>

// CHECK-LABEL: @nothing_moves
// CHECK-NEXT: return %arg0
func.func @nothing_moves(%x: !m, %v: tensor<f32>) -> !m {
  %0 = stablehlo.reshape %x : (!m) -> !m
  %1 = stablehlo.reshape %0 : (!m) -> tensor<24xf32>
  %2 = stablehlo.reshape %1 : (tensor<24xf32>) -> !m
  %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (!m) -> !m
  %4 = stablehlo.slice %3 [0:4, 0:6] : (!m) -> !m
  %5 = stablehlo.concatenate %4, dim = 0 : (!m) -> !m
  %6 = stablehlo.pad %5, %v, low = [0, 0], high = [0, 0], interior = [0, 0] : (!m, tensor<f32>) -> !m
  %7 = stablehlo.reverse %6, dims = [1] : !m
  %8 = stablehlo.reverse %7, dims = [1] : !m
  return %8 : !m
}

// CHECK-LABEL: @broadcast_chain
// CHECK-NEXT: broadcast_in_dim %arg0, dims = [2] : (tensor<3xf32>) -> tensor<2x5x3x1xf32>
// CHECK-NEXT: return
func.func @broadcast_chain(%x: tensor<3xf32>) -> tensor<2x5x3x1xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x2xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [2, 0] : (tensor<3x2xf32>) -> tensor<2x5x3xf32>
  %3 = stablehlo.reshape %2 : (tensor<2x5x3xf32>) -> tensor<2x5x3x1xf32>
  return %3 : tensor<2x5x3x1xf32>
}

// CHECK-LABEL: @elements_do_move
// CHECK-NEXT: reverse %arg0, dims = [0, 1]
// CHECK-NEXT: broadcast_in_dim %0, dims = [1, 0] : (tensor<4x4xf32>) -> tensor<4x4x3xf32>
// CHECK-NEXT: reshape %1
// CHECK-NEXT: return
func.func @elements_do_move(%x: tensor<4x4xf32>) -> tensor<48xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1, 0] : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = stablehlo.reshape %0 : (tensor<4x4xf32>) -> tensor<2x8xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<2x8xf32>) -> tensor<2x8x3xf32>
  %3 = stablehlo.reshape %2 : (tensor<2x8x3xf32>) -> tensor<48xf32>
  %4 = stablehlo.reverse %3, dims = [0] : tensor<48xf32>
  return %4 : tensor<48xf32>
}

// CHECK-LABEL: @slice_chain
// CHECK-NEXT: slice %arg0 [5:14:4]
// CHECK-NEXT: broadcast_in_dim %0, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
func.func @slice_chain(%x: tensor<20xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.slice %x [3:20:2] : (tensor<20xf32>) -> tensor<9xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<9xf32>) -> tensor<5x9xf32>
  %2 = stablehlo.slice %1 [1:3, 1:7:2] : (tensor<5x9xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @slices_of_concatenate
// CHECK-NEXT: concatenate %arg0, %arg1, %arg0, dim = 1
// CHECK-NEXT: slice %arg1 [0:4, 1:6:2]
// CHECK-NEXT: slice %0 [0:4, 5:8]
func.func @slices_of_concatenate(%x: !m, %y: !m) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %0 = stablehlo.concatenate %x, %y, dim = 1 : (!m, !m) -> tensor<4x12xf32>
  %1 = stablehlo.concatenate %0, %x, dim = 1 : (tensor<4x12xf32>, !m) -> tensor<4x18xf32>
  %2 = stablehlo.slice %1 [0:4, 7:13:2] : (tensor<4x18xf32>) -> tensor<4x3xf32>
  %3 = stablehlo.slice %1 [0:4, 5:8] : (tensor<4x18xf32>) -> tensor<4x3xf32>
  return %2, %3 : tensor<4x3xf32>, tensor<4x3xf32>
}

// CHECK-LABEL: @concatenates_of_slices
// CHECK: concatenate %1, %0
// CHECK-NEXT: return %arg0, %2
func.func @concatenates_of_slices(%x: !m) -> (!m, !m) {
  %0 = stablehlo.slice %x [0:4, 0:2] : (!m) -> tensor<4x2xf32>
  %1 = stablehlo.slice %x [0:4, 2:6] : (!m) -> tensor<4x4xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 1 : (tensor<4x2xf32>, tensor<4x4xf32>) -> !m
  %3 = stablehlo.concatenate %1, %0, dim = 1 : (tensor<4x4xf32>, tensor<4x2xf32>) -> !m
  return %2, %3 : !m, !m
}

// CHECK-LABEL: @pads
// CHECK-NEXT: slice %arg0 [1:4:2]
// CHECK-NEXT: slice %arg0 [1:2]
// CHECK-NEXT: pad %1, %arg1, low = [0], high = [1], interior = [0]
// CHECK-NEXT: slice %arg0 [1:3]
func.func @pads(%x: tensor<5xf32>, %v: tensor<f32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %0 = stablehlo.pad %x, %v, low = [1], high = [2], interior = [1] : (tensor<5xf32>, tensor<f32>) -> tensor<12xf32>
  %1 = stablehlo.pad %0, %v, low = [2], high = [-2], interior = [0] : (tensor<12xf32>, tensor<f32>) -> tensor<12xf32>
  %2 = stablehlo.slice %1 [5:10:4] : (tensor<12xf32>) -> tensor<2xf32>
  %3 = stablehlo.slice %1 [5:7] : (tensor<12xf32>) -> tensor<2xf32>
  %4 = stablehlo.pad %x, %v, low = [-1], high = [-2], interior = [0] : (tensor<5xf32>, tensor<f32>) -> tensor<2xf32>
  return %2, %3, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// What the first pad cuts off does not come back.
// CHECK-LABEL: @cut_then_pad
// CHECK-COUNT-2: stablehlo.pad
func.func @cut_then_pad(%x: tensor<5xf32>, %v: tensor<f32>) -> tensor<6xf32> {
  %0 = stablehlo.pad %x, %v, low = [-1], high = [1], interior = [0] : (tensor<5xf32>, tensor<f32>) -> tensor<5xf32>
  %1 = stablehlo.pad %0, %v, low = [1], high = [0], interior = [0] : (tensor<5xf32>, tensor<f32>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
}
