// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --convert-loop-to-scf

// expected-error @+1 {{'func.func' op cannot be converted to scf while it has tensor<2xf32>}}
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

// -----

func.func @main() -> tensor<f32> {
  // expected-error @+1 {{'mhlo.constant' op cannot be converted to scf}}
  %x = mhlo.constant dense<1.0> : tensor<f32>
  return %x : tensor<f32>
}

// -----

// expected-error @+1 {{'loop.alloc' op must be inside a function to be converted to scf}}
%x = loop.alloc : memref<2xf32>
