// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: @small
// CHECK-NEXT: dense<[0, 1, 4]>
// CHECK-NEXT: return
func.func @small() -> tensor<3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<3xi32>
  %1 = stablehlo.multiply %0, %0 : tensor<3xi32>
  return %1 : tensor<3xi32>
}

// CHECK-LABEL: @splats_stay_splats
// CHECK-NEXT: dense<1082130432> : tensor<600x300xi32>
// CHECK-NEXT: return
func.func @splats_stay_splats() -> tensor<600x300xi32> {
  %c = stablehlo.constant dense<2.0> : tensor<f32>
  %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<f32>) -> tensor<300x300xf32>
  %1 = stablehlo.add %0, %0 : tensor<300x300xf32>
  %2 = stablehlo.concatenate %1, %1, dim = 0 : (tensor<300x300xf32>, tensor<300x300xf32>) -> tensor<600x300xf32>
  %3 = stablehlo.bitcast_convert %2 : (tensor<600x300xf32>) -> tensor<600x300xi32>
  return %3 : tensor<600x300xi32>
}

// In turn: more elements, wider elements, and a second copy.
// CHECK-LABEL: @constants_never_grow
// CHECK: stablehlo.pad
// CHECK: stablehlo.convert
// CHECK: stablehlo.negate
func.func @constants_never_grow() -> (tensor<1000xi8>, tensor<80xf32>, tensor<80xi8>) {
  %c = stablehlo.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79]> : tensor<80xi8>
  %zero = stablehlo.constant dense<0> : tensor<i8>
  %0 = stablehlo.pad %c, %zero, low = [920], high = [0], interior = [0] : (tensor<80xi8>, tensor<i8>) -> tensor<1000xi8>
  %1 = stablehlo.convert %c : (tensor<80xi8>) -> tensor<80xf32>
  %2 = stablehlo.negate %c : tensor<80xi8>
  return %0, %1, %2 : tensor<1000xi8>, tensor<80xf32>, tensor<80xi8>
}

// The body uses %one from outside, though it is an operand too.
// CHECK-LABEL: @region_captures_an_operand
// CHECK: stablehlo.while
func.func @region_captures_an_operand() -> tensor<i32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.while(%i = %one) : tensor<i32> cond {
    %go = stablehlo.compare LE, %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  return %0 : tensor<i32>
}
