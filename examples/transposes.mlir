// A residual block from a channels-first framework, as a converter leaves it: each convolution is
// wrapped in transposes, to channels-last and back.
func.func @main(%x: tensor<1x8x32x24xf32>, %w1: tensor<3x3x8x8xf32>, %w2: tensor<3x3x8x8xf32>) -> tensor<1x8xf32> {
  %to_nhwc = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %to_nchw = "tf.Const"() <{value = dense<[0, 3, 1, 2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %pixels = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Transpose"(%x, %to_nhwc) : (tensor<1x8x32x24xf32>, tensor<4xi32>) -> tensor<1x32x24x8xf32>
  %1 = "tf.Conv2D"(%0, %w1) <{padding = "SAME", strides = [1, 1, 1, 1]}> : (tensor<1x32x24x8xf32>, tensor<3x3x8x8xf32>) -> tensor<1x32x24x8xf32>
  %2 = "tf.Transpose"(%1, %to_nchw) : (tensor<1x32x24x8xf32>, tensor<4xi32>) -> tensor<1x8x32x24xf32>
  %3 = "tf.Relu"(%2) : (tensor<1x8x32x24xf32>) -> tensor<1x8x32x24xf32>
  %4 = "tf.Transpose"(%3, %to_nhwc) : (tensor<1x8x32x24xf32>, tensor<4xi32>) -> tensor<1x32x24x8xf32>
  %5 = "tf.Conv2D"(%4, %w2) <{padding = "SAME", strides = [1, 1, 1, 1]}> : (tensor<1x32x24x8xf32>, tensor<3x3x8x8xf32>) -> tensor<1x32x24x8xf32>
  %6 = "tf.Transpose"(%5, %to_nchw) : (tensor<1x32x24x8xf32>, tensor<4xi32>) -> tensor<1x8x32x24xf32>
  %7 = "tf.AddV2"(%6, %x) : (tensor<1x8x32x24xf32>, tensor<1x8x32x24xf32>) -> tensor<1x8x32x24xf32>
  %8 = "tf.Max"(%7, %pixels) : (tensor<1x8x32x24xf32>, tensor<2xi32>) -> tensor<1x8xf32>
  return %8 : tensor<1x8xf32>
}
