// RUN: xhlo-opt %s --xhlo-recognize --check-rewrites | filecheck %s

// CHECK-LABEL: @rms_norm
// CHECK-NEXT: composite "xhlo.rms_norm" %arg0, %arg1 {composite_attributes = {axes = [1], epsilon = 2.500000e-01
// CHECK-NEXT: return
func.func @rms_norm(%x: tensor<3x4xf32>, %scale: tensor<4xf32>) -> tensor<3x4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %quarter = stablehlo.constant dense<0.25> : tensor<3xf32>
  %0 = stablehlo.multiply %x, %x : tensor<3x4xf32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  %2 = stablehlo.multiply %1, %quarter : tensor<3xf32>
  %3 = stablehlo.add %2, %quarter : tensor<3xf32>
  %4 = stablehlo.sqrt %3 : tensor<3xf32>
  %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<3xf32>) -> tensor<3x4xf32>
  %6 = stablehlo.broadcast_in_dim %scale, dims = [1] : (tensor<4xf32>) -> tensor<3x4xf32>
  %7 = stablehlo.multiply %6, %x : tensor<3x4xf32>
  %8 = stablehlo.divide %7, %5 : tensor<3x4xf32>
  return %8 : tensor<3x4xf32>
}

// CHECK-LABEL: func.func @gelu
// CHECK-NEXT: composite "xhlo.gelu" %arg0 {composite_attributes = {approximate = false}
// CHECK-NEXT: return
func.func @gelu(%x: tensor<5xf32>) -> tensor<5xf32> {
  %half = stablehlo.constant dense<0.5> : tensor<5xf32>
  %root = stablehlo.constant dense<-1.41421354> : tensor<5xf32>
  %0 = stablehlo.divide %x, %root : tensor<5xf32>
  %1 = chlo.erfc %0 : tensor<5xf32> -> tensor<5xf32>
  %2 = stablehlo.multiply %1, %half : tensor<5xf32>
  %3 = stablehlo.multiply %x, %2 : tensor<5xf32>
  return %3 : tensor<5xf32>
}

// CHECK-LABEL: func.func @attention
// CHECK-NEXT: composite "xhlo.attention" %arg0, %arg1, %arg2 {composite_attributes = {scale = 5.000000e-01
// CHECK-NEXT: return
func.func @attention(%q: tensor<2x4xf32>, %k: tensor<3x4xf32>, %v: tensor<3x5xf32>) -> tensor<2x5xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %two = stablehlo.constant dense<2.0> : tensor<2x3xf32>
  %0 = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1] : (tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.divide %0, %two : tensor<2x3xf32>
  %2 = stablehlo.reduce(%1 init: %least) applies stablehlo.maximum across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xf32>) -> tensor<2x3xf32>
  %4 = stablehlo.subtract %1, %3 : tensor<2x3xf32>
  %5 = stablehlo.exponential %4 : tensor<2x3xf32>
  %6 = stablehlo.reduce(%5 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %7 = stablehlo.broadcast_in_dim %6, dims = [0] : (tensor<2xf32>) -> tensor<2x3xf32>
  %8 = stablehlo.divide %5, %7 : tensor<2x3xf32>
  %9 = stablehlo.dot_general %8, %v, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  return %9 : tensor<2x5xf32>
}

// The sum of each row divides a column.
// CHECK-LABEL: func.func @wrong_axis
// CHECK-NOT: composite
// CHECK: return
func.func @wrong_axis(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.exponential %x : tensor<3x3xf32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<3x3xf32>, tensor<f32>) -> tensor<3xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [1] : (tensor<3xf32>) -> tensor<3x3xf32>
  %3 = stablehlo.divide %0, %2 : tensor<3x3xf32>
  %4 = stablehlo.dot_general %3, %x, contracting_dims = [1] x [0] : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %4 : tensor<3x3xf32>
}
