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

// Only the axis on which both repeat is left out.
// CHECK-LABEL: @repeats_in_common
// CHECK: add {{.*}} : tensor<3x4xf32>
// CHECK-NEXT: broadcast_in_dim {{.*}} -> tensor<3x4x9xf32>
func.func @repeats_in_common(%x: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<3x4x9xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<3xf32>) -> tensor<3x4x9xf32>
  %1 = stablehlo.broadcast_in_dim %y, dims = [1] : (tensor<4xf32>) -> tensor<3x4x9xf32>
  %2 = stablehlo.add %0, %1 : tensor<3x4x9xf32>
  return %2 : tensor<3x4x9xf32>
}

// CHECK-LABEL: @through_several_ops
// CHECK-NEXT: slice %arg0 [1:3, 0:5, 2:3]
// CHECK-NEXT: reshape
// CHECK-NEXT: exponential
// CHECK-NEXT: tanh
// CHECK-NEXT: return
func.func @through_several_ops(%x: tensor<3x5x4xf32>) -> tensor<1x2x5xf32> {
  %0 = stablehlo.exponential %x : tensor<3x5x4xf32>
  %1 = stablehlo.transpose %0, dims = [2, 0, 1] : (tensor<3x5x4xf32>) -> tensor<4x3x5xf32>
  %2 = stablehlo.tanh %1 : tensor<4x3x5xf32>
  %3 = stablehlo.slice %2 [2:3, 1:3, 0:5] : (tensor<4x3x5xf32>) -> tensor<1x2x5xf32>
  return %3 : tensor<1x2x5xf32>
}

// CHECK-LABEL: @only_slices_are_needed
// CHECK-NOT: tensor<40xf32>{{$}}
// CHECK-COUNT-2: exponential {{.*}} : tensor<3xf32>
func.func @only_slices_are_needed(%x: tensor<40xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = stablehlo.exponential %x : tensor<40xf32>
  %1 = stablehlo.slice %0 [0:3] : (tensor<40xf32>) -> tensor<3xf32>
  %2 = stablehlo.slice %0 [20:29:3] : (tensor<40xf32>) -> tensor<3xf32>
  return %1, %2 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @one_move_for_two
// CHECK-NEXT: subtract %arg0, %arg1
// CHECK-NEXT: transpose %0, dims = [1, 2, 0]
// CHECK-NEXT: return
func.func @one_move_for_two(%x: tensor<3x3x3xf32>, %y: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %1 = stablehlo.transpose %y, dims = [1, 2, 0] : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %2 = stablehlo.subtract %0, %1 : tensor<3x3x3xf32>
  return %2 : tensor<3x3x3xf32>
}

// CHECK-LABEL: @converted_once
// CHECK-NEXT: concatenate %arg0, %arg1
// CHECK-NEXT: convert
// CHECK-NEXT: return
func.func @converted_once(%x: tensor<2xi8>, %y: tensor<3xi8>) -> tensor<5xf32> {
  %0 = stablehlo.convert %x : (tensor<2xi8>) -> tensor<2xf32>
  %1 = stablehlo.convert %y : (tensor<3xi8>) -> tensor<3xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

// CHECK-LABEL: @one_part_is_new
// CHECK: dynamic_update_slice %arg0, %arg1
// CHECK-NEXT: return
func.func @one_part_is_new(%x: tensor<7x2xf32>, %y: tensor<2x2xf32>) -> tensor<7x2xf32> {
  %0 = stablehlo.slice %x [0:1, 0:2] : (tensor<7x2xf32>) -> tensor<1x2xf32>
  %1 = stablehlo.slice %x [3:7, 0:2] : (tensor<7x2xf32>) -> tensor<4x2xf32>
  %2 = stablehlo.concatenate %0, %y, %1, dim = 0 : (tensor<1x2xf32>, tensor<2x2xf32>, tensor<4x2xf32>) -> tensor<7x2xf32>
  return %2 : tensor<7x2xf32>
}

!short = tensor<4xf32>
!long = tensor<40xf32>

// CHECK-LABEL: @padding_is_computed_once
// CHECK: exponential %arg0
// CHECK: pad {{.*}} low = [30], high = [6], interior = [0]
// CHECK: negate %arg0
// CHECK: pad {{.*}} interior = [12]
func.func @padding_is_computed_once(%x: !short, %v: tensor<f32>) -> (!long, !long) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.pad %x, %zero, low = [30], high = [6], interior = [0] : (!short, tensor<f32>) -> !long
  %1 = stablehlo.exponential %0 : !long
  %2 = stablehlo.pad %x, %v, low = [0], high = [0], interior = [12] : (!short, tensor<f32>) -> !long
  %3 = stablehlo.negate %2 : !long
  return %1, %3 : !long, !long
}

// Adding 0 turns -0 into 0, and 0 times infinity is NaN.
// CHECK-LABEL: @zeros_decide_only_integers
// CHECK: multiply {{.*}} : tensor<40xf32>
// CHECK: multiply {{.*}} : tensor<4xi32>
func.func @zeros_decide_only_integers(%x: !short, %y: !long, %i: tensor<4xi32>, %j: tensor<40xi32>) -> (!long, tensor<40xi32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %none = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.pad %x, %zero, low = [30], high = [6], interior = [0] : (!short, tensor<f32>) -> !long
  %1 = stablehlo.multiply %0, %y : !long
  %2 = stablehlo.pad %i, %none, low = [30], high = [6], interior = [0] : (tensor<4xi32>, tensor<i32>) -> tensor<40xi32>
  %3 = stablehlo.multiply %2, %j : tensor<40xi32>
  return %1, %3 : !long, tensor<40xi32>
}

// CHECK-LABEL: @padding_counts_in_a_sum
// CHECK: reduce(%arg0
// CHECK: dense<36>
func.func @padding_counts_in_a_sum(%x: tensor<4xi32>, %v: tensor<i32>) -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.pad %x, %v, low = [30], high = [3], interior = [1] : (tensor<4xi32>, tensor<i32>) -> tensor<40xi32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<40xi32>, tensor<i32>) -> tensor<i32>
  return %1 : tensor<i32>
}

// CHECK-LABEL: @sum_of_parts
// CHECK-NOT: concatenate
// CHECK: stablehlo.add %0, %1
func.func @sum_of_parts(%x: !long, %y: !short) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (!long, !short) -> tensor<44xf32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<44xf32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @zeros_in_a_product
// CHECK: slice %arg1 [0:3, 2:7:2]
// CHECK-NEXT: dot_general {{.*}} -> tensor<3x2xi32>
// CHECK: pad {{.*}} low = [0, 4], high = [0, 1]
// CHECK: dot_general %arg1, %arg1
func.func @zeros_in_a_product(%x: tensor<3x2xi32>, %y: tensor<3x9xi32>) -> (tensor<3x7xi32>, tensor<9x9xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.pad %x, %zero, low = [2, 4], high = [2, 1], interior = [1, 0] : (tensor<3x2xi32>, tensor<i32>) -> tensor<9x7xi32>
  %1 = stablehlo.dot_general %y, %0, contracting_dims = [1] x [0] : (tensor<3x9xi32>, tensor<9x7xi32>) -> tensor<3x7xi32>
  %2 = stablehlo.dot_general %y, %y, contracting_dims = [0] x [0] : (tensor<3x9xi32>, tensor<3x9xi32>) -> tensor<9x9xi32>
  return %1, %2 : tensor<3x7xi32>, tensor<9x9xi32>
}

// CHECK-LABEL: @reshaped_for_nothing
// CHECK-NEXT: cosine %arg0
// CHECK-NEXT: slice %0
// CHECK-NEXT: return %0, %1
func.func @reshaped_for_nothing(%x: tensor<6xf32>) -> (tensor<6xf32>, tensor<3xf32>) {
  %0 = stablehlo.reshape %x : (tensor<6xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.cosine %0 : tensor<2x3xf32>
  %2 = stablehlo.reshape %1 : (tensor<2x3xf32>) -> tensor<6xf32>
  %3 = stablehlo.slice %1 [1:2, 0:3] : (tensor<2x3xf32>) -> tensor<1x3xf32>
  %4 = stablehlo.reshape %3 : (tensor<1x3xf32>) -> tensor<3xf32>
  return %2, %4 : tensor<6xf32>, tensor<3xf32>
}

// CHECK-LABEL: @pads_meet
// CHECK: multiply {{.*}} : tensor<4xi32>
// CHECK: pad
// CHECK-NEXT: multiply {{.*}} : tensor<40xi32>
// CHECK-NEXT: return
func.func @pads_meet(%x: tensor<40xi32>, %p: tensor<4xi32>, %q: tensor<4xi32>, %v: tensor<i32>) -> tensor<40xi32> {
  %0 = stablehlo.pad %p, %v, low = [30], high = [6], interior = [0] : (tensor<4xi32>, tensor<i32>) -> tensor<40xi32>
  %1 = stablehlo.pad %q, %v, low = [30], high = [6], interior = [0] : (tensor<4xi32>, tensor<i32>) -> tensor<40xi32>
  %2 = stablehlo.multiply %0, %x : tensor<40xi32>
  %3 = stablehlo.multiply %2, %1 : tensor<40xi32>
  return %3 : tensor<40xi32>
}

// CHECK-LABEL: @reshaped_padding
// CHECK-NEXT: reshape %arg0 : (tensor<4xf32>) -> tensor<2x2xf32>
// CHECK-NEXT: pad %0, %arg1, low = [15, 0], high = [3, 0]
func.func @reshaped_padding(%x: !short, %v: tensor<f32>) -> tensor<20x2xf32> {
  %0 = stablehlo.pad %x, %v, low = [30], high = [6], interior = [0] : (!short, tensor<f32>) -> !long
  %1 = stablehlo.reshape %0 : (!long) -> tensor<20x2xf32>
  return %1 : tensor<20x2xf32>
}
