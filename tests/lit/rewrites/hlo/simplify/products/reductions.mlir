// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: xhlo-opt %s --mhlo-simplify --fast-math --check-rewrites | FileCheck %s --check-prefixes=CHECK,FAST

// The initial value counts once.
// CHECK-LABEL: @of_a_broadcast
// CHECK: %[[SUM:.*]] = stablehlo.reduce(%arg0 {{.*}} dimensions = [0]
// CHECK: %[[ALL:.*]] = stablehlo.multiply %[[SUM]]
// CHECK: stablehlo.add %[[ALL]], %arg1
func.func @of_a_broadcast(%x: tensor<5xf32>, %start: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<5xf32>) -> tensor<8x5xf32>
  %1 = stablehlo.reduce(%0 init: %start) applies stablehlo.add across dimensions = [0, 1] : (tensor<8x5xf32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}

// Elements that tie share the gradient of a maximum, and would share it otherwise.
// CHECK-LABEL: @nested_maxima
// EXACT-COUNT-2: stablehlo.reduce
// FAST: %0 = stablehlo.reduce(%arg0 {{.*}} dimensions = [0, 2]
// FAST-NEXT: return %0
func.func @nested_maxima(%x: tensor<2x3x4xf32>) -> tensor<3xf32> {
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %least) applies stablehlo.maximum across dimensions = [0] : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<3x4xf32>
  %1 = stablehlo.reduce(%0 init: %least) applies stablehlo.maximum across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// 0.0 + -0.0 is 0.0.
// CHECK-LABEL: @over_one_element
// EXACT: stablehlo.reduce
// FAST-NEXT: %0 = stablehlo.reshape %arg0
// FAST-NEXT: return %0
func.func @over_one_element(%x: tensor<3x1xf32>) -> tensor<3xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<3x1xf32>, tensor<f32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @of_a_reshape
// CHECK: stablehlo.reduce(%arg0 {{.*}} dimensions = [1]
// CHECK-NEXT: stablehlo.reshape %arg0
func.func @of_a_reshape(%x: tensor<4x6xi32>) -> (tensor<4xi32>, tensor<6xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.reshape %x : (tensor<4x6xi32>) -> tensor<4x2x3xi32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [1, 2] : (tensor<4x2x3xi32>, tensor<i32>) -> tensor<4xi32>
  %2 = stablehlo.reshape %x : (tensor<4x6xi32>) -> tensor<6x4xi32>
  %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<6x4xi32>, tensor<i32>) -> tensor<6xi32>
  return %1, %3 : tensor<4xi32>, tensor<6xi32>
}

// CHECK-LABEL: @maximum_of_multiples
// FAST: stablehlo.reduce(%arg0
// CHECK: stablehlo.multiply
// EXACT: stablehlo.reduce
func.func @maximum_of_multiples(%x: tensor<9xf32>, %c: tensor<f32>) -> tensor<f32> {
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.abs %c : tensor<f32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<9xf32>
  %2 = stablehlo.multiply %x, %1 : tensor<9xf32>
  %3 = stablehlo.reduce(%2 init: %least) applies stablehlo.maximum across dimensions = [0] : (tensor<9xf32>, tensor<f32>) -> tensor<f32>
  return %3 : tensor<f32>
}

// CHECK-LABEL: @fixed_value
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg1
// CHECK-NEXT: return
func.func @fixed_value(%x: tensor<3x4xi32>, %c: tensor<i32>) -> tensor<3xi32> {
  %0 = stablehlo.reduce(%x init: %c) across dimensions = [1] : (tensor<3x4xi32>, tensor<i32>) -> tensor<3xi32>
   reducer(%a: tensor<i32>, %b: tensor<i32>) {
    stablehlo.return %c : tensor<i32>
  }
  return %0 : tensor<3xi32>
}

// The first result needs the third input, but not the second.
// CHECK-LABEL: @unused_results
// CHECK-NEXT: stablehlo.reduce(%arg0 init: %arg3), (%arg2 init: %arg3) across
func.func @unused_results(%x: tensor<5xi32>, %y: tensor<5xi32>, %z: tensor<5xi32>, %c: tensor<i32>) -> tensor<i32> {
  %0:3 = stablehlo.reduce(%x init: %c), (%y init: %c), (%z init: %c) across dimensions = [0] : (tensor<5xi32>, tensor<5xi32>, tensor<5xi32>, tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>)
   reducer(%a0: tensor<i32>, %b0: tensor<i32>) (%a1: tensor<i32>, %b1: tensor<i32>) (%a2: tensor<i32>, %b2: tensor<i32>) {
    %1 = stablehlo.add %b0, %a2 : tensor<i32>
    %2 = stablehlo.add %a1, %b1 : tensor<i32>
    %3 = stablehlo.maximum %a2, %b2 : tensor<i32>
    stablehlo.return %1, %2, %3 : tensor<i32>, tensor<i32>, tensor<i32>
  }
  return %0#0 : tensor<i32>
}

// CHECK-LABEL: @sorts
// CHECK-NEXT: "stablehlo.sort"(%arg0, %arg2) <{dimension = 0
// CHECK-NOT: stablehlo.sort
// CHECK: return %0#1
func.func @sorts(%keys: tensor<5x1xi32>, %x: tensor<5x1xf32>, %y: tensor<5x1xf32>) -> tensor<5x1xf32> {
  %0:3 = "stablehlo.sort"(%keys, %x, %y) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %c: tensor<f32>, %d: tensor<f32>, %e: tensor<f32>, %f: tensor<f32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<5x1xi32>, tensor<5x1xf32>, tensor<5x1xf32>) -> (tensor<5x1xi32>, tensor<5x1xf32>, tensor<5x1xf32>)
  %1 = "stablehlo.sort"(%0#2) <{dimension = 1 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<5x1xf32>) -> tensor<5x1xf32>
  return %1 : tensor<5x1xf32>
}
