// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{[0, 0] is not a permutation}}
  %0 = stablehlo.transpose %x, dims = [0, 0] : (tensor<2x3xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3x4xf32>) {
  // expected-error @+1 {{expects result type tensor<3x4x2xf32>, but has tensor<4x2x3xf32>}}
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot reshape tensor<2x3xf32> to tensor<7xf32>}}
  %0 = mhlo.reshape %x : (tensor<2x3xf32>) -> tensor<7xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{cannot broadcast tensor<3xf32> to tensor<2x3xf32> along [0]}}
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{cannot take 1:5 from an axis of tensor<3xf32>}}
  %0 = stablehlo.slice %x [1:5] : (tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{along axis 0}}
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{gives negative sizes [-1]}}
  %0 = stablehlo.pad %x, %y, low = [-4], high = [0], interior = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<0xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<4x5xf32>) {
  // expected-error @+1 {{contracting sizes differ: [3] in tensor<2x3xf32>, but [4] in tensor<4x5xf32>}}
  %0 = stablehlo.dot %x, %y : (tensor<2x3xf32>, tensor<4x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{batching and contracting dimensions}}
  %0 = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [0] x [0] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{dimensions [1]}}
  %0 = mhlo.reduce(%x init: %y) applies mhlo.add across dimensions = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf64>) {
  // expected-error @+1 {{tensor<3xf64>}}
  %0 = mhlo.add %x, %y : (tensor<3xf32>, tensor<3xf64>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xi32>) {
  // expected-error @+1 {{tensor<3xi32>}}
  %0 = mhlo.exponential %x : tensor<3xi32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{permutation}}
  %0 = "mhlo.transpose"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

!q = tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
func.func @f(%x: !q, %i: tensor<1xi32>) {
  // expected-error @+1 {{expects one scale for a tensor}}
  %0 = stablehlo.real_dynamic_slice %x, %i, %i, %i : (!q, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> !q
  return
}

// -----

!q = tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
!s = tensor<!quant.uniform<i8:f32, 0.5>>
func.func @f(%x: !q, %v: !s, %i: tensor<1xi32>) {
  // expected-error @+1 {{expects one scale for a tensor}}
  %0 = stablehlo.dynamic_pad %x, %v, %i, %i, %i : (!q, !s, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> !q
  return
}

// -----

!q = tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
!s = tensor<!quant.uniform<i8:f32, 0.5>>
func.func @f(%x: !q, %v: !s) {
  // expected-error @+1 {{expects one scale for a tensor}}
  %0 = "stablehlo.select_and_scatter"(%x, %x, %v) ({
  ^bb0(%a: !s, %b: !s):
    %first = stablehlo.compare GE, %a, %b : (!s, !s) -> tensor<i1>
    stablehlo.return %first : tensor<i1>
  }, {
  ^bb0(%a: !s, %b: !s):
    stablehlo.return %b : !s
  }) {window_dimensions = array<i64: 1>} : (!q, !q, !s) -> !q
  return
}

// -----

!bound = tensor<1xui64>
func.func @f(%x: tensor<?xf32>) {
  %one = stablehlo.constant dense<1> : !bound
  %most = stablehlo.constant dense<18446744073709551615> : !bound
  // expected-error @+1 {{expects result type tensor<18446744073709551614xf32>, but has tensor<2xf32>}}
  %0 = stablehlo.real_dynamic_slice %x, %one, %most, %one : (tensor<?xf32>, !bound, !bound, !bound) -> tensor<2xf32>
  return
}
