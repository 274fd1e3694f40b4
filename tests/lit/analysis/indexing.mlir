// RUN: xhlo-opt %s --print-indexing-maps --allow-unregistered-dialect | FileCheck %s
// RUN: xhlo-opt %s --print-indexing-maps=direction=input-to-output --allow-unregistered-dialect | FileCheck %s --check-prefix=FORWARD

// CHECK:      @two_branches: result 0 to argument 0
// CHECK-NEXT:   (d0, d1, d2) -> (d2, d0, d1), domain: d0 in [0, 9], d1 in [0, 49], d2 in [0, 19]
// FORWARD:      @two_branches: argument 0 to result 0
// FORWARD-NEXT:   (d0, d1, d2) -> (d1, d2, d0), domain: d0 in [0, 19], d1 in [0, 9], d2 in [0, 49]
func.func @two_branches(%p: tensor<20x10x50xf32>) -> tensor<10x50x20xf32> {
  %0 = stablehlo.transpose %p, dims = [1, 0, 2] : (tensor<20x10x50xf32>) -> tensor<10x20x50xf32>
  %1 = stablehlo.exponential %0 : tensor<10x20x50xf32>
  %2 = stablehlo.transpose %1, dims = [0, 2, 1] : (tensor<10x20x50xf32>) -> tensor<10x50x20xf32>
  %3 = stablehlo.transpose %p, dims = [2, 1, 0] : (tensor<20x10x50xf32>) -> tensor<50x10x20xf32>
  %4 = stablehlo.exponential %3 : tensor<50x10x20xf32>
  %5 = stablehlo.transpose %4, dims = [1, 0, 2] : (tensor<50x10x20xf32>) -> tensor<10x50x20xf32>
  %6 = stablehlo.add %2, %5 : tensor<10x50x20xf32>
  return %6 : tensor<10x50x20xf32>
}

// CHECK-NEXT: @symmetric: result 0 to argument 0
// CHECK-NEXT:   (d0, d1) -> (d0, d1), domain
// CHECK-NEXT:   (d0, d1) -> (d1, d0), domain
func.func @symmetric(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<3x3xf32>) -> tensor<3x3xf32>
  %1 = stablehlo.add %0, %x : tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-NEXT: @slice: result 0 to argument 0
// CHECK-NEXT:   (d0) -> (d0 * 3 + 2), domain: d0 in [0, 2]
// FORWARD:      @slice: argument 0 to result 0
// FORWARD-NEXT:   (d0) -> ((d0 - 2) floordiv 3), domain: d0 in [2, 8], (d0 - 2) mod 3 in [0, 0]
func.func @slice(%x: tensor<12xf32>) -> tensor<3xf32> {
  %0 = stablehlo.slice %x [2:11:3] : (tensor<12xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-NEXT: @pad: result 0 to argument 0
// CHECK-NEXT:   (d0) -> ((d0 - 2) floordiv 3), domain: d0 in [2, 8], (d0 - 2) mod 3 in [0, 0]
// CHECK-NEXT: @pad: result 0 to argument 1
// CHECK-NEXT:   (d0) -> (), domain: d0 in [0, 9]
// FORWARD-NEXT: @pad: argument 0 to result 0
// FORWARD-NEXT:   (d0) -> (d0 * 3 + 2), domain: d0 in [0, 2]
// FORWARD-NEXT: @pad: argument 1 to result 0
// FORWARD-NEXT:   ()[s0] -> (s0), domain: s0 in [0, 9]
func.func @pad(%x: tensor<3xf32>, %v: tensor<f32>) -> tensor<10xf32> {
  %0 = stablehlo.pad %x, %v, low = [2], high = [1], interior = [2] : (tensor<3xf32>, tensor<f32>) -> tensor<10xf32>
  return %0 : tensor<10xf32>
}

// CHECK-NEXT: @dot: result 0 to argument 0
// CHECK-NEXT:   (d0, d1)[s0] -> (d0, s0), domain: d0 in [0, 1], d1 in [0, 2], s0 in [0, 6]
// CHECK-NEXT: @dot: result 0 to argument 1
// CHECK-NEXT:   (d0, d1)[s0] -> (s0, d1), domain: d0 in [0, 1], d1 in [0, 2], s0 in [0, 6]
// FORWARD-NEXT: @dot: argument 0 to result 0
// FORWARD-NEXT:   (d0, d1)[s0] -> (d0, s0), domain: d0 in [0, 1], d1 in [0, 6], s0 in [0, 2]
func.func @dot(%a: tensor<2x7xf32>, %b: tensor<7x3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.dot %a, %b : (tensor<2x7xf32>, tensor<7x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-NEXT: @window: result 0 to argument 0
// CHECK-NEXT:   (d0)[s0] -> (d0 * 2 + s0 - 1), domain: d0 in [0, 3], s0 in [0, 2], d0 * 2 + s0 in [1, 7]
func.func @window(%x: tensor<7xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>, padding = dense<1> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<7xf32>, tensor<f32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-NEXT: @through_a_call: result 0 to argument 0
// CHECK-NEXT:   (d0){rt0} -> (d0 * 3 + rt0 * 3 + 2), domain: d0 in [0, 1], rt0 in [0, 1]
// CHECK-NEXT: @through_a_call: result 0 to argument 1
// CHECK-NEXT:   (d0) -> (), domain
func.func @through_a_call(%x: tensor<12xf32>, %i: tensor<i32>) -> tensor<2xf32> {
  %0 = call @slice(%x) : (tensor<12xf32>) -> tensor<3xf32>
  %1 = stablehlo.dynamic_slice %0, %i, sizes = [2] : (tensor<3xf32>, tensor<i32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-NEXT: @sliced_away: result 0 to argument 0
// CHECK-NEXT:   KNOWN EMPTY
// CHECK-NEXT: @sliced_away: result 0 to argument 1
// CHECK-NEXT:   (d0) -> (d0 + 1), domain: d0 in [0, 2]
func.func @sliced_away(%a: tensor<3xf32>, %b: tensor<4xf32>) -> tensor<3xf32> {
  %0 = stablehlo.concatenate %a, %b, dim = 0 : (tensor<3xf32>, tensor<4xf32>) -> tensor<7xf32>
  %1 = stablehlo.slice %0 [4:7] : (tensor<7xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-NEXT: @undefined: result 0 to argument 0
// CHECK-NEXT:   UNDEFINED
// CHECK-NEXT: @undefined: result 1 to argument 1
// CHECK-NEXT:   UNDEFINED
// CHECK-NEXT: @recursive: result 0 to argument 0
// CHECK-NEXT:   UNDEFINED
func.func @undefined(%a: tensor<3xf32>, %b: tensor<?xf32>) -> (tensor<3xf32>, tensor<?xf32>) {
  %0 = "other.op"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %1 = stablehlo.sine %b : tensor<?xf32>
  return %0, %1 : tensor<3xf32>, tensor<?xf32>
}

func.func @recursive(%a: tensor<3xf32>) -> tensor<3xf32> {
  %0 = call @recursive(%a) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
