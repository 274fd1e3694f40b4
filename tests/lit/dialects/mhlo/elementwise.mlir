// RUN: xhlo-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --stablehlo-legalize-to-hlo | FileCheck %s --check-prefix=MHLO

func.func @syntax(%x: tensor<4xf32>, %s: tensor<f32>, %k: tensor<2xui64>, %n: tensor<1xi64>) -> (tensor<4xi1>, tensor<4x2xi16>, tensor<3xui8>) {
  // CHECK: stablehlo.clamp %arg1, %arg0, %arg0 : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %0 = stablehlo.clamp %s, %x, %x : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK: stablehlo.reduce_precision %0, format = e5m10 : tensor<4xf32>
  %1 = stablehlo.reduce_precision %0, format = e5m10 : tensor<4xf32>
  // CHECK: #stablehlo.result_accuracy<atol = 1.000000e-05, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>
  // MHLO: #mhlo.result_accuracy<atol = 1.000000e-05, ulps = 2, mode = #mhlo.result_accuracy_mode<TOLERANCE>>
  %2 = stablehlo.exponential %1 {result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-5, rtol = 0.0, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<4xf32>
  // CHECK: chlo.next_after %2, %2 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  %3 = chlo.next_after %2, %2 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK: stablehlo.is_finite %3 : (tensor<4xf32>) -> tensor<4xi1>
  %4 = stablehlo.is_finite %3 : (tensor<4xf32>) -> tensor<4xi1>
  %5 = stablehlo.bitcast_convert %3 : (tensor<4xf32>) -> tensor<4x2xi16>
  // CHECK: %output_state, %output = stablehlo.rng_bit_generator %arg2, algorithm = PHILOX
  // MHLO: rng_algorithm = #mhlo.rng_algorithm<PHILOX>
  %6:2 = "stablehlo.rng_bit_generator"(%k) <{rng_algorithm = #stablehlo<rng_algorithm PHILOX>}> : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui8>)
  // CHECK: stablehlo.rng %arg1, %arg1, %arg3, distribution = NORMAL
  %7 = stablehlo.rng %s, %s, %n, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  return %4, %5, %6#1 : tensor<4xi1>, tensor<4x2xi16>, tensor<3xui8>
}

// -----

// CHECK: result_accuracy<atol = 0x41678C29C0000000, mode
func.func @tolerance_in_hex(%x: tensor<f32>) {
  %0 = stablehlo.tanh %x {result_accuracy = #stablehlo.result_accuracy<atol = 0x41678C29C0000000, mode = <TOLERANCE>>} : tensor<f32>
  return
}

// -----

// CHECK: tensor<2x!quant.uniform<i4<-7:7>:bf16:0, {5.000000e-01:-3,0.0039215686274509803}>>
func.func private @type(tensor<2x!quant.uniform<i4<-7:7>:bf16:0, {0.5:-3, 0.0039215686274509803:0}>>)

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{expects signed or unsigned elements, but got tensor<4xf32>}}
  %0 = stablehlo.popcnt %x : tensor<4xf32>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{expects a last axis of size 2, but got tensor<4xf32>}}
  %0 = stablehlo.bitcast_convert %x : (tensor<4xf32>) -> tensor<f64>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{expects result type tensor<4x2xi16>}}
  %0 = stablehlo.bitcast_convert %x : (tensor<4xf32>) -> tensor<4xi16>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{exponent_bits 0 must be positive}}
  %0 = stablehlo.reduce_precision %x, format = e0m3 : tensor<4xf32>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected a format such as e5m10, but got 'half'}}
  %0 = stablehlo.reduce_precision %x, format = half : tensor<4xf32>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{mode HIGHEST does not go with}}
  %0 = stablehlo.tanh %x {result_accuracy = #stablehlo.result_accuracy<ulps = 2, mode = <HIGHEST>>} : tensor<4xf32>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{cannot broadcast shapes [4] and [3]}}
  %0 = chlo.broadcast_add %x, %y : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{the scale 0.0 must be positive and finite}}
  %0 = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.0>>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{the zero point -1 is outside [0, 255]}}
  %0 = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!quant.uniform<u8:f32, 1.0:-1>>
  return
}

// -----

func.func @bad(%x: tensor<4xf32>) {
  // expected-error @+1 {{to have size 2}}
  %0 = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

func.func @bad(%x: tensor<4x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error @+1 {{expects types that are quantised alike}}
  %0 = stablehlo.sine %x : (tensor<4x!quant.uniform<i8:f32, 0.5>>) -> tensor<4xf32>
  return
}

// -----

func.func @bad(%x: tensor<4x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error @+1 {{expects bool or signed or unsigned elements}}
  %0 = stablehlo.not %x : tensor<4x!quant.uniform<i8:f32, 0.5>>
  return
}

// -----

func.func @bad(%x: tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error @+1 {{expects one scale for a tensor}}
  %0 = stablehlo.sine %x : tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
  return
}

// -----

func.func @bad(%x: tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error @+1 {{expects result type tensor<2x2x!quant.uniform<i8:f32:1}}
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
  return
}

// -----

func.func @bad(%x: tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error @+1 {{the quantised axis must stay whole}}
  %0 = stablehlo.reshape %x : (tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<4x!quant.uniform<i8:f32:0, {0.5, 0.5, 2.0, 2.0}>>
  return
}
