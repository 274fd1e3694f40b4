// RUN: xhlo-opt %s --mhlo-expand-for-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @complex_functions
// CHECK: mhlo.sqrt {{.*}} : tensor<4xcomplex<f64>>
// CHECK: mhlo.asinh
// CHECK: mhlo.acos %arg1
func.func @complex_functions(%z: tensor<4xcomplex<f32>>, %x: tensor<4xf32>) -> (tensor<4xcomplex<f32>>, tensor<4xf32>) {
  %0 = mhlo.acos %z : tensor<4xcomplex<f32>>
  %1 = mhlo.acos %x : tensor<4xf32>
  return %0, %1 : tensor<4xcomplex<f32>>, tensor<4xf32>
}

// CHECK-LABEL: @reduce_precision
// CHECK-NEXT: mhlo.bitcast_convert %arg0 : (tensor<4xf32>) -> tensor<4xui32>
// CHECK-NOT: mhlo.reduce_precision
func.func @reduce_precision(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mhlo.reduce_precision %x, format = e5m2 : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// The masks cannot be broadcast to an unknown rank.
// CHECK-LABEL: @unknown_rank
// CHECK-NEXT: mhlo.reduce_precision
func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = mhlo.reduce_precision %x, format = e5m2 : tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: @fma_of_unknown_rank
// CHECK-NEXT: .fma %arg0, %arg0, %arg0
func.func @fma_of_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = mhlo.fma %x, %x, %x : tensor<*xf32>
  return %0 : tensor<*xf32>
}
