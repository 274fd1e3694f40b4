// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

// CHECK-LABEL: @on_rows(
// CHECK: stablehlo.sine %arg0
// CHECK-NOT: stablehlo.sine
func.func @on_rows(%x: tensor<2x3xf32>) -> (tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>) {
  %a = stablehlo.slice %x [0:2, 0:1] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %b = stablehlo.slice %x [0:2, 1:2] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %c = stablehlo.slice %x [0:2, 2:3] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %sa = stablehlo.sine %a : tensor<2x1xf32>
  %sb = stablehlo.sine %b : tensor<2x1xf32>
  %sc = stablehlo.sine %c : tensor<2x1xf32>
  return %sc, %sa, %sb : tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>
}

// Only the sines of the rows are independent.
// CHECK-LABEL: @recurrence(
// CHECK: stablehlo.sine %arg0
// CHECK-COUNT-3: stablehlo.atan2
func.func @recurrence(%x: tensor<2x3xf32>, %h: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %a = stablehlo.slice %x [0:2, 0:1] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %b = stablehlo.slice %x [0:2, 1:2] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %c = stablehlo.slice %x [0:2, 2:3] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %sa = stablehlo.sine %a : tensor<2x1xf32>
  %ha = stablehlo.atan2 %h, %sa : tensor<2x1xf32>
  %sb = stablehlo.sine %b : tensor<2x1xf32>
  %hb = stablehlo.atan2 %ha, %sb : tensor<2x1xf32>
  %sc = stablehlo.sine %c : tensor<2x1xf32>
  %hc = stablehlo.atan2 %hb, %sc : tensor<2x1xf32>
  return %hc : tensor<2x1xf32>
}

// CHECK-LABEL: @concatenated(
// CHECK: stablehlo.concatenate %arg0, %arg1, %arg2
// CHECK: stablehlo.dot_general
// CHECK-NOT: stablehlo.dot_general
func.func @concatenated(%a: tensor<1x2xf32>, %b: tensor<1x2xf32>, %c: tensor<1x2xf32>, %w: tensor<2x5xf32>) -> tensor<3x5xf32> {
  %pa = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0] : (tensor<1x2xf32>, tensor<2x5xf32>) -> tensor<1x5xf32>
  %pb = stablehlo.dot_general %b, %w, contracting_dims = [1] x [0] : (tensor<1x2xf32>, tensor<2x5xf32>) -> tensor<1x5xf32>
  %pc = stablehlo.dot_general %c, %w, contracting_dims = [1] x [0] : (tensor<1x2xf32>, tensor<2x5xf32>) -> tensor<1x5xf32>
  %0 = stablehlo.concatenate %pa, %pb, %pc, dim = 0 : (tensor<1x5xf32>, tensor<1x5xf32>, tensor<1x5xf32>) -> tensor<3x5xf32>
  return %0 : tensor<3x5xf32>
}

// CHECK-LABEL: @integer_sum(
// CHECK: stablehlo.reduce(%arg0
func.func @integer_sum(%x: tensor<2x3xi32>) -> tensor<2x1xi32> {
  %a = stablehlo.slice %x [0:2, 0:1] : (tensor<2x3xi32>) -> tensor<2x1xi32>
  %b = stablehlo.slice %x [0:2, 1:2] : (tensor<2x3xi32>) -> tensor<2x1xi32>
  %c = stablehlo.slice %x [0:2, 2:3] : (tensor<2x3xi32>) -> tensor<2x1xi32>
  %0 = stablehlo.add %c, %a : tensor<2x1xi32>
  %1 = stablehlo.add %0, %b : tensor<2x1xi32>
  return %1 : tensor<2x1xi32>
}

// CHECK-LABEL: @float_sum(
// CHECK-NOT: stablehlo.reduce
func.func @float_sum(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %a = stablehlo.slice %x [0:2, 0:1] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %b = stablehlo.slice %x [0:2, 1:2] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %c = stablehlo.slice %x [0:2, 2:3] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %0 = stablehlo.add %c, %a : tensor<2x1xf32>
  %1 = stablehlo.add %0, %b : tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}

// A sum of two has only one order.
// CHECK-LABEL: @float_pair(
// CHECK: dense<-0.0
// CHECK: stablehlo.reduce(%arg0
func.func @float_pair(%x: tensor<2x2xf32>) -> tensor<2x1xf32> {
  %a = stablehlo.slice %x [0:2, 0:1] : (tensor<2x2xf32>) -> tensor<2x1xf32>
  %b = stablehlo.slice %x [0:2, 1:2] : (tensor<2x2xf32>) -> tensor<2x1xf32>
  %0 = stablehlo.add %a, %b : tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}

// CHECK-LABEL: @sliding_maximum(
// CHECK: stablehlo.reduce_window
func.func @sliding_maximum(%x: tensor<2x6xf32>) -> tensor<2x4xf32> {
  %a = stablehlo.slice %x [0:2, 0:4] : (tensor<2x6xf32>) -> tensor<2x4xf32>
  %b = stablehlo.slice %x [0:2, 1:5] : (tensor<2x6xf32>) -> tensor<2x4xf32>
  %c = stablehlo.slice %x [0:2, 2:6] : (tensor<2x6xf32>) -> tensor<2x4xf32>
  %0 = stablehlo.maximum %c, %a : tensor<2x4xf32>
  %1 = stablehlo.maximum %0, %b : tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

// CHECK-LABEL: @ties_as_in_jax(
// CHECK-NOT: stablehlo.reduce
func.func @ties_as_in_jax(%x: tensor<2x3xf32>) -> tensor<2x1xf32> attributes {xhlo.jax_gradients} {
  %a = stablehlo.slice %x [0:2, 0:1] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %b = stablehlo.slice %x [0:2, 1:2] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %c = stablehlo.slice %x [0:2, 2:3] : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %0 = stablehlo.maximum %c, %a : tensor<2x1xf32>
  %1 = stablehlo.maximum %0, %b : tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}
