// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: xhlo-opt %s --mhlo-simplify --fast-math --check-rewrites | FileCheck %s --check-prefixes=CHECK,FAST

// CHECK-LABEL: @last_of_a_running_sum
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: %0 = stablehlo.reduce(%arg0
// CHECK-NEXT: return %0
func.func @last_of_a_running_sum(%x: tensor<3x5xf32>) -> tensor<3xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.pad %x, %zero, low = [0, 4], high = [0, 0], interior = [0, 0] : (tensor<3x5xf32>, tensor<f32>) -> tensor<3x9xf32>
  %1 = "stablehlo.reduce_window"(%0, %zero) <{window_dimensions = array<i64: 1, 5>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<3x9xf32>, tensor<f32>) -> tensor<3x5xf32>
  %2 = stablehlo.slice %1 [0:3, 4:5] : (tensor<3x5xf32>) -> tensor<3x1xf32>
  %3 = stablehlo.reshape %2 : (tensor<3x1xf32>) -> tensor<3xf32>
  return %3 : tensor<3xf32>
}

// CHECK-LABEL: @padded_input
// CHECK: stablehlo.convolution(%arg0, {{.*}}pad = {{.}}[2, 1]]
// EXACT: stablehlo.pad
// FAST-NOT: stablehlo.pad
// CHECK: return
func.func @padded_input(%x: tensor<2x4x2xf32>, %v: tensor<2x2x3xf32>) -> (tensor<2x6x3xf32>, tensor<2x4x3xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %w = stablehlo.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [[-1.0, 0.5, 2.0], [0.25, 3.0, -2.0]]]> : tensor<2x2x3xf32>
  %0 = stablehlo.pad %x, %zero, low = [0, 1, 0], high = [0, 1, 0], interior = [0, 0, 0] : (tensor<2x4x2xf32>, tensor<f32>) -> tensor<2x6x2xf32>
  %1 = stablehlo.convolution(%0, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x6x2xf32>, tensor<2x2x3xf32>) -> tensor<2x6x3xf32>
  %2 = stablehlo.pad %x, %zero, low = [0, 1, 0], high = [0, 0, 0], interior = [0, 0, 0] : (tensor<2x4x2xf32>, tensor<f32>) -> tensor<2x5x2xf32>
  %3 = stablehlo.convolution(%2, %v) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[0, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x5x2xf32>, tensor<2x2x3xf32>) -> tensor<2x4x3xf32>
  return %1, %3 : tensor<2x6x3xf32>, tensor<2x4x3xf32>
}

// CHECK-LABEL: @axes_of_size_one
// CHECK-NEXT: %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [0, f, b]x[0, i, o]->[0, b, f]
// CHECK-NEXT: return %0
func.func @axes_of_size_one(%x: tensor<4x2x1xf32>, %w: tensor<2x2x5xf32>) -> tensor<3x1x5xf32> {
  %0 = stablehlo.reshape %x : (tensor<4x2x1xf32>) -> tensor<1x4x2xf32>
  %1 = stablehlo.convolution(%0, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[0, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x2xf32>, tensor<2x2x5xf32>) -> tensor<1x3x5xf32>
  %2 = stablehlo.reshape %1 : (tensor<1x3x5xf32>) -> tensor<3x1x5xf32>
  return %2 : tensor<3x1x5xf32>
}

// CHECK-LABEL: @scales_and_shifts
// EXACT: stablehlo.batch_norm_inference
// FAST: %0 = stablehlo.convolution(%arg0,
// FAST-NOT: {{multiply|divide|subtract|batch_norm}}
// FAST: %[[SUM:.*]] = stablehlo.add %0
// FAST-NEXT: return %[[SUM]]
func.func @scales_and_shifts(%x: tensor<2x5x2xf32>) -> tensor<2x4x3xf32> {
  %w = stablehlo.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [[-1.0, 0.5, 2.0], [0.25, 3.0, -2.0]]]> : tensor<2x2x3xf32>
  %c = stablehlo.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %u = stablehlo.constant dense<[0.5, 1.5, 3.0]> : tensor<3xf32>
  %v = stablehlo.constant dense<[1.0, -2.0, 4.0]> : tensor<3xf32>
  %0 = stablehlo.broadcast_in_dim %c, dims = [2] : (tensor<2xf32>) -> tensor<2x5x2xf32>
  %1 = stablehlo.multiply %0, %x : tensor<2x5x2xf32>
  %2 = stablehlo.convolution(%1, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[0, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x5x2xf32>, tensor<2x2x3xf32>) -> tensor<2x4x3xf32>
  %3 = stablehlo.broadcast_in_dim %u, dims = [2] : (tensor<3xf32>) -> tensor<2x4x3xf32>
  %4 = stablehlo.broadcast_in_dim %v, dims = [2] : (tensor<3xf32>) -> tensor<2x4x3xf32>
  %5 = stablehlo.subtract %2, %3 : tensor<2x4x3xf32>
  %6 = stablehlo.divide %5, %4 : tensor<2x4x3xf32>
  %7 = "stablehlo.batch_norm_inference"(%6, %v, %u, %v, %u) <{epsilon = 0.125 : f32, feature_index = 2 : i64}> : (tensor<2x4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x4x3xf32>
  return %7 : tensor<2x4x3xf32>
}

// CHECK-LABEL: @scales_of_positions
// CHECK: stablehlo.convolution
// CHECK: stablehlo.multiply
// CHECK: stablehlo.batch_norm_inference
func.func @scales_of_positions(%x: tensor<2x4x2xf32>) -> tensor<2x3x3xf32> {
  %w = stablehlo.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [[-1.0, 0.5, 2.0], [0.25, 3.0, -2.0]]]> : tensor<2x2x3xf32>
  %u = stablehlo.constant dense<[0.5, 1.5, 3.0]> : tensor<3xf32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[0, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x2xf32>, tensor<2x2x3xf32>) -> tensor<2x3x3xf32>
  %1 = stablehlo.broadcast_in_dim %u, dims = [1] : (tensor<3xf32>) -> tensor<2x3x3xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<2x3x3xf32>
  %3 = "stablehlo.batch_norm_inference"(%2, %u, %u, %u, %u) <{epsilon = 0.125 : f32, feature_index = 1 : i64}> : (tensor<2x3x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3x3xf32>
  return %3 : tensor<2x3x3xf32>
}
