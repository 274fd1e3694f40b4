// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @diag_part(%x0: tensor<2x3xf32>) -> tensor<2xf32> {
  // expected-error @below {{expects a shape of two equal halves, not [2, 3]}}
  %0 = "tf.DiagPart"(%x0) : (tensor<2x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @cross(%x0: tensor<2xf32>, %x1: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{expects a last axis of size 3, but got tensor<2xf32>}}
  %0 = "tf.Cross"(%x0, %x1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @max_pool_v2(%x0: tensor<1x4x5x2xf32>) -> tensor<1x2x3x2xf32> {
  %k1 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k2 = "tf.Const"() <{value = dense<[1, 2, 1, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  // expected-error @below {{ksize [1, 1] must be 4 positive integers}}
  %0 = "tf.MaxPoolV2"(%x0, %k1, %k2) <{padding = "VALID"}> : (tensor<1x4x5x2xf32>, tensor<2xi32>, tensor<4xi32>) -> tensor<1x2x3x2xf32>
  return %0 : tensor<1x2x3x2xf32>
}

// -----

func.func @mirror_pad_grad(%x0: tensor<4xf32>) -> tensor<1xf32> {
  %k1 = "tf.Const"() <{value = dense<[[2, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @below {{cannot mirror shape [1] by}}
  %0 = "tf.MirrorPadGrad"(%x0, %k1) <{mode = "REFLECT"}> : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

func.func @lower_bound(%x0: tensor<2x3xf32>, %x1: tensor<3x3xf32>) -> tensor<3x3xi32> {
  // expected-error @below {{cannot search tensor<2x3xf32> for tensor<3x3xf32>}}
  %0 = "tf.LowerBound"(%x0, %x1) : (tensor<2x3xf32>, tensor<3x3xf32>) -> tensor<3x3xi32>
  return %0 : tensor<3x3xi32>
}

// -----

func.func @bucketize(%x0: tensor<5xf32>) -> tensor<5xi32> {
  // expected-error @below {{boundaries [2.0, 1.0] must be sorted}}
  %0 = "tf.Bucketize"(%x0) <{boundaries = [2.0 : f32, 1.0 : f32]}> : (tensor<5xf32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// -----

func.func @bitcast(%x0: tensor<3xi8>) -> tensor<i32> {
  // expected-error @below {{expects a last axis of size 4, but got shape [3]}}
  %0 = "tf.Bitcast"(%x0) : (tensor<3xi8>) -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

func.func @fake_quant_with_min_max_args(%x0: tensor<5xf32>) -> tensor<5xf32> {
  // expected-error @below {{num_bits 1 must be from 2 to 16}}
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x0) <{num_bits = 1}> : (tensor<5xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
