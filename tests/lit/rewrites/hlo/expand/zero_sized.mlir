// RUN: xhlo-opt %s --mhlo-eliminate-zero-sized --check-rewrites | FileCheck %s

// CHECK-LABEL: @results
func.func @results(%x: tensor<0x3xf32>, %d: tensor<0x?xf32>) -> (tensor<3x0xf32>, tensor<0x3xf32>, tensor<0x?xf32>) {
  // CHECK-DAG: %[[T:.*]] = stablehlo.constant dense<> : tensor<3x0xf32>
  // CHECK-DAG: %[[X:.*]] = stablehlo.constant dense<> : tensor<0x3xf32>
  // CHECK: stablehlo.custom_call @effect(%[[X]])
  // CHECK: %[[D:.*]] = stablehlo.negate %arg1
  // CHECK: return %[[T]], %[[X]], %[[D]]
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<0x3xf32>) -> tensor<3x0xf32>
  %1 = stablehlo.custom_call @effect(%x) {has_side_effect = true} : (tensor<0x3xf32>) -> tensor<0xf32>
  %2 = stablehlo.negate %d : tensor<0x?xf32>
  return %0, %x, %2 : tensor<3x0xf32>, tensor<0x3xf32>, tensor<0x?xf32>
}

// CHECK-LABEL: @products
func.func @products(%a: tensor<2x0xf32>, %b: tensor<0x3xf32>, %x: tensor<1x4x0xf32>, %k: tensor<2x0x5xf32>) -> (tensor<2x3xf32>, tensor<1x3x5xf32>) {
  // CHECK-NEXT: stablehlo.constant dense<0.000000e+00> : tensor<2x3xf32>
  // CHECK-NEXT: stablehlo.constant dense<0.000000e+00> : tensor<1x3x5xf32>
  // CHECK-NEXT: return
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x0xf32>, tensor<0x3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x0xf32>, tensor<2x0x5xf32>) -> tensor<1x3x5xf32>
  return %0, %1 : tensor<2x3xf32>, tensor<1x3x5xf32>
}

// CHECK-LABEL: @fills
func.func @fills(%x: tensor<2x0xf32>, %v: tensor<f32>) -> (tensor<2xf32>, tensor<3x3xf32>) {
  // CHECK-NEXT: stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<2xf32>
  // CHECK-NEXT: stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<3x3xf32>
  // CHECK-NEXT: return
  %0 = stablehlo.reduce(%x init: %v) applies stablehlo.add across dimensions = [1] : (tensor<2x0xf32>, tensor<f32>) -> tensor<2xf32>
  %1 = stablehlo.pad %x, %v, low = [0, 1], high = [0, 2], interior = [1, 5] : (tensor<2x0xf32>, tensor<f32>) -> tensor<3x3xf32>
  return %0, %1 : tensor<2xf32>, tensor<3x3xf32>
}

// A window combines its padding too, which shows if the initial value is not the identity.
// CHECK-LABEL: @only_padding
func.func @only_padding(%x: tensor<0xf32>, %v: tensor<f32>) -> tensor<2xf32> {
  // CHECK-NEXT: %[[PADDING:.*]] = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<3xf32>
  // CHECK-NEXT: "stablehlo.reduce_window"(%[[PADDING]], %arg1)
  %0 = "stablehlo.reduce_window"(%x, %v) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {window_dimensions = array<i64: 2>, padding = dense<[[1, 2]]> : tensor<1x2xi64>} : (tensor<0xf32>, tensor<f32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @no_change
func.func @no_change(%x: tensor<3xf32>, %none: tensor<0xf32>, %i: tensor<i32>, %at: tensor<0x1xi32>) -> tensor<3xf32> {
  // CHECK-NEXT: return %arg0
  %0 = stablehlo.concatenate %none, %x, %none, dim = 0 : (tensor<0xf32>, tensor<3xf32>, tensor<0xf32>) -> tensor<3xf32>
  %1 = stablehlo.dynamic_update_slice %0, %none, %i : (tensor<3xf32>, tensor<0xf32>, tensor<i32>) -> tensor<3xf32>
  %2 = "stablehlo.scatter"(%1, %at, %none) ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<3xf32>, tensor<0x1xi32>, tensor<0xf32>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// CHECK-LABEL: @nothing_is_empty
func.func @nothing_is_empty(%x: tensor<1xf32>, %i: tensor<i32>, %at: tensor<1x1xi32>, %v: tensor<f32>) -> tensor<f32> {
  // CHECK-NEXT: stablehlo.concatenate
  // CHECK-NEXT: stablehlo.dynamic_update_slice
  // CHECK-NEXT: stablehlo.scatter
  // CHECK: stablehlo.dot_general
  // CHECK-NEXT: stablehlo.pad
  // CHECK-NEXT: stablehlo.reduce
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  %1 = stablehlo.dynamic_update_slice %0, %x, %i : (tensor<2xf32>, tensor<1xf32>, tensor<i32>) -> tensor<2xf32>
  %2 = "stablehlo.scatter"(%1, %at, %x) ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<2xf32>, tensor<1x1xi32>, tensor<1xf32>) -> tensor<2xf32>
  %3 = stablehlo.dot_general %2, %2, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  %4 = stablehlo.pad %2, %3, low = [1], high = [0], interior = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<3xf32>
  %5 = stablehlo.reduce(%4 init: %v) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  return %5 : tensor<f32>
}
