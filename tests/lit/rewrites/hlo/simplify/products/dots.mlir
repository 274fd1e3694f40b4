// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: xhlo-opt %s --mhlo-simplify --fast-math --check-rewrites | FileCheck %s --check-prefixes=CHECK,FAST

// CHECK-LABEL: @sum_of_broadcast_products
// CHECK-NEXT: %0 = stablehlo.dot_general %arg1, %arg0, contracting_dims = [0] x [1], precision = [HIGHEST, HIGHEST]
// CHECK-NEXT: return %0
func.func @sum_of_broadcast_products(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<4x2xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.broadcast_in_dim %a, dims = [2, 1] : (tensor<2x3xf32>) -> tensor<4x3x2xf32>
  %1 = stablehlo.broadcast_in_dim %b, dims = [1, 0] : (tensor<3x4xf32>) -> tensor<4x3x2xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<4x3x2xf32>
  %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<4x3x2xf32>, tensor<f32>) -> tensor<4x2xf32>
  return %3 : tensor<4x2xf32>
}

// Each product is rounded to bf16, which a dot would not do.
// CHECK-LABEL: @narrow_squares
// EXACT: stablehlo.multiply %arg0, %arg0
// FAST: stablehlo.dot_general %arg0, %arg0
func.func @narrow_squares(%x: tensor<6xbf16>) -> tensor<bf16> {
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %0 = chlo.square %x : tensor<6xbf16> -> tensor<6xbf16>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<6xbf16>, tensor<bf16>) -> tensor<bf16>
  return %1 : tensor<bf16>
}

// CHECK-LABEL: @complex_square
// CHECK-NEXT: chlo.square
func.func @complex_square(%x: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %0 = chlo.square %x : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  return %0 : tensor<2xcomplex<f32>>
}

// CHECK-LABEL: @ones_and_zeros
// CHECK: stablehlo.reduce(%arg0
// EXACT: stablehlo.dot_general
// FAST-NOT: dot_general
// CHECK: return
func.func @ones_and_zeros(%x: tensor<5x3xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %ones = stablehlo.constant dense<1.0> : tensor<4x5xf32>
  %zeros = stablehlo.constant dense<0.0> : tensor<4x5xf32>
  %0 = stablehlo.dot_general %ones, %x, contracting_dims = [1] x [0] : (tensor<4x5xf32>, tensor<5x3xf32>) -> tensor<4x3xf32>
  %1 = stablehlo.dot_general %zeros, %x, contracting_dims = [1] x [0] : (tensor<4x5xf32>, tensor<5x3xf32>) -> tensor<4x3xf32>
  return %0, %1 : tensor<4x3xf32>, tensor<4x3xf32>
}

// CHECK-LABEL: @diagonal
// CHECK-NEXT: %0 = stablehlo.slice %arg0 [1:4, 0:4]
// CHECK-NEXT: %1 = stablehlo.slice %arg1 [0:4, 2:5]
// CHECK-NEXT: %2 = stablehlo.dot_general %0, %1, batching_dims = [0] x [1], contracting_dims = [1] x [0]
// CHECK-NEXT: return %2
func.func @diagonal(%a: tensor<5x4xf32>, %b: tensor<4x6xf32>) -> tensor<3xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<5x4xf32>, tensor<4x6xf32>) -> tensor<5x6xf32>
  %1 = stablehlo.reshape %0 : (tensor<5x6xf32>) -> tensor<30xf32>
  %2 = stablehlo.slice %1 [8:23:7] : (tensor<30xf32>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// CHECK-LABEL: @matrices_times_a_vector
// EXACT-NEXT: stablehlo.dot_general %arg0, %arg1
// FAST-NEXT: stablehlo.dot_general %arg1, %arg2
func.func @matrices_times_a_vector(%a: tensor<5x6xf32>, %b: tensor<6x7xf32>, %v: tensor<7xf32>) -> tensor<5xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<5x6xf32>, tensor<6x7xf32>) -> tensor<5x7xf32>
  %1 = stablehlo.dot_general %0, %v, contracting_dims = [1] x [0] : (tensor<5x7xf32>, tensor<7xf32>) -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CHECK-LABEL: @two_products_in_one_sum
// CHECK-COUNT-2: stablehlo.dot_general
// CHECK-NOT: reduce
// CHECK: return
func.func @two_products_in_one_sum(%a: tensor<9xi32>, %b: tensor<9xi32>, %c: tensor<9xi32>, %d: tensor<9xi32>) -> tensor<i32> {
  %start = stablehlo.constant dense<3> : tensor<i32>
  %0 = stablehlo.multiply %a, %b : tensor<9xi32>
  %1 = stablehlo.multiply %c, %d : tensor<9xi32>
  %2 = stablehlo.subtract %0, %1 : tensor<9xi32>
  %3 = stablehlo.reduce(%2 init: %start) applies stablehlo.add across dimensions = [0] : (tensor<9xi32>, tensor<i32>) -> tensor<i32>
  return %3 : tensor<i32>
}

// CHECK-LABEL: @common_operand
// EXACT-COUNT-2: stablehlo.dot_general
// FAST-NEXT: %0 = stablehlo.subtract %arg0, %arg1
// FAST-NEXT: %1 = stablehlo.dot_general %0, %arg2
// FAST-NEXT: return %1
func.func @common_operand(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>, %w: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = stablehlo.dot_general %b, %w, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %2 = stablehlo.subtract %0, %1 : tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// CHECK-LABEL: @flattened_rows
// CHECK-NEXT: %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [2] x [0]
// CHECK-NEXT: return %0
func.func @flattened_rows(%x: tensor<2x3x4xf32>, %w: tensor<4x5xf32>) -> tensor<2x3x5xf32> {
  %0 = stablehlo.reshape %x : (tensor<2x3x4xf32>) -> tensor<6x4xf32>
  %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<6x4xf32>, tensor<4x5xf32>) -> tensor<6x5xf32>
  %2 = stablehlo.reshape %1 : (tensor<6x5xf32>) -> tensor<2x3x5xf32>
  return %2 : tensor<2x3x5xf32>
}

// CHECK-LABEL: @fft_between_transposes
// EXACT-NEXT: stablehlo.transpose
// FAST-NEXT: %0 = stablehlo.fft %arg0, type = FFT, length = [5, 6]
// FAST-NEXT: return %0
func.func @fft_between_transposes(%x: tensor<2x5x6xcomplex<f32>>) -> tensor<2x5x6xcomplex<f32>> {
  %0 = stablehlo.transpose %x, dims = [0, 2, 1] : (tensor<2x5x6xcomplex<f32>>) -> tensor<2x6x5xcomplex<f32>>
  %1 = stablehlo.fft %0, type = FFT, length = [6, 5] : (tensor<2x6x5xcomplex<f32>>) -> tensor<2x6x5xcomplex<f32>>
  %2 = stablehlo.transpose %1, dims = [0, 2, 1] : (tensor<2x6x5xcomplex<f32>>) -> tensor<2x5x6xcomplex<f32>>
  return %2 : tensor<2x5x6xcomplex<f32>>
}
