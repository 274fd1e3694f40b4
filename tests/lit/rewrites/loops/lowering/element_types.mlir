// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --mhlo-lower-to-loops --check-rewrites | FileCheck %s

// Upstream's `arith.bitcast` does not take an index.
// CHECK-LABEL: @index_bits(
// CHECK:      arith.index_cast %{{.*}} : index to i64
// CHECK-NEXT: arith.bitcast %{{.*}} : i64 to f64
func.func @index_bits(%x: tensor<3xindex>) -> tensor<3xf64> {
  %0 = mhlo.bitcast_convert %x : (tensor<3xindex>) -> tensor<3xf64>
  return %0 : tensor<3xf64>
}

// -----

// expected-error @+1 {{cannot be lowered to loops: no buffer holds tensor<3x!quant.uniform}}
func.func @quantized(%x: tensor<3x!quant.uniform<i8:f32, 0.5>>) {
  %0 = mhlo.add %x, %x : tensor<3x!quant.uniform<i8:f32, 0.5>>
  return
}
