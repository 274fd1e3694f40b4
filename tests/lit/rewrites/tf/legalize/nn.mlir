// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @same_padding(
// CHECK: [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = {{.}}[0, 1], [1, 1]]
func.func @same_padding(%x: tensor<1x6x5x2xf32>, %y: tensor<3x3x2x4xf32>) -> tensor<1x3x3x4xf32> {
  %0 = "tf.Conv2D"(%x, %y) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x6x5x2xf32>, tensor<3x3x2x4xf32>) -> tensor<1x3x3x4xf32>
  return %0 : tensor<1x3x3x4xf32>
}

// CHECK-LABEL: func.func @channels_first_with_groups(
// CHECK-NOT: transpose
// CHECK: [b, f, 0, 1]x[0, 1, i, o]->[b, f, 0, 1], window = {{.*}}rhs_dilate = [2, 3]{{.*}} feature_group_count = 2
func.func @channels_first_with_groups(%x: tensor<?x4x5x6xf32>, %y: tensor<2x2x2x6xf32>) -> tensor<?x6x3x3xf32> {
  %0 = "tf.Conv2D"(%x, %y) <{strides = [1, 1, 1, 1], dilations = [1, 1, 2, 3], padding = "VALID", data_format = "NCHW"}> : (tensor<?x4x5x6xf32>, tensor<2x2x2x6xf32>) -> tensor<?x6x3x3xf32>
  return %0 : tensor<?x6x3x3xf32>
}

// CHECK-LABEL: func.func @depthwise(
// CHECK: -> tensor<2x2x1x6xf32>
// CHECK: feature_group_count = 3
func.func @depthwise(%x: tensor<1x4x4x3xf32>, %y: tensor<2x2x3x2xf32>) -> tensor<1x2x2x6xf32> {
  %0 = "tf.DepthwiseConv2dNative"(%x, %y) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x4x4x3xf32>, tensor<2x2x3x2xf32>) -> tensor<1x2x2x6xf32>
  return %0 : tensor<1x2x2x6xf32>
}

// CHECK-LABEL: func.func @input_gradient(
// CHECK: mhlo.reverse
// CHECK: [b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f], window = {pad = {{.}}[2, 1], [1, 1]], lhs_dilate = [2, 2]
func.func @input_gradient(%x: tensor<3x3x2x4xf32>, %y: tensor<1x3x3x4xf32>) -> tensor<1x6x5x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[1, 6, 5, 2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.Conv2DBackpropInput"(%k0, %x, %y) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<4xi32>, tensor<3x3x2x4xf32>, tensor<1x3x3x4xf32>) -> tensor<1x6x5x2xf32>
  return %0 : tensor<1x6x5x2xf32>
}

// CHECK-LABEL: func.func @filter_gradient(
// CHECK: [f, 0, 1, b]x[i, 0, 1, o]->[0, 1, b, f], window = {{.*}}rhs_dilate = [2, 2]
func.func @filter_gradient(%x: tensor<1x6x5x2xf32>, %y: tensor<1x3x3x4xf32>) -> tensor<3x3x2x4xf32> {
  %k0 = "tf.Const"() <{value = dense<[3, 3, 2, 4]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.Conv2DBackpropFilter"(%x, %k0, %y) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x6x5x2xf32>, tensor<4xi32>, tensor<1x3x3x4xf32>) -> tensor<3x3x2x4xf32>
  return %0 : tensor<3x3x2x4xf32>
}

// CHECK-LABEL: func.func @max_pool(
// CHECK: dense<0xFF800000>
// CHECK: mhlo.reduce_window
// CHECK: mhlo.maximum
func.func @max_pool(%x: tensor<1x5x4x2xf32>) -> tensor<1x3x2x2xf32> {
  %0 = "tf.MaxPool"(%x) <{ksize = [1, 2, 3, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x5x4x2xf32>) -> tensor<1x3x2x2xf32>
  return %0 : tensor<1x3x2x2xf32>
}

// CHECK-LABEL: func.func @max_pool_gradient(
// CHECK: "mhlo.select_and_scatter"(%arg0, %arg2
// CHECK: mhlo.compare GE
func.func @max_pool_gradient(%x: tensor<1x5x4x2xf32>, %y: tensor<1x3x2x2xf32>, %z: tensor<1x3x2x2xf32>) -> tensor<1x5x4x2xf32> {
  %0 = "tf.MaxPoolGrad"(%x, %y, %z) <{ksize = [1, 2, 3, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x5x4x2xf32>, tensor<1x3x2x2xf32>, tensor<1x3x2x2xf32>) -> tensor<1x5x4x2xf32>
  return %0 : tensor<1x5x4x2xf32>
}

// Every element that ties with the maximum gets the gradient.
// CHECK-LABEL: func.func @max_pool_3d_gradient(
// CHECK: mhlo.abs
// CHECK: mhlo.compare LT
// CHECK: mhlo.select
func.func @max_pool_3d_gradient(%x: tensor<1x5x4x2x2xf32>, %y: tensor<1x3x2x2x2xf32>, %z: tensor<1x3x2x2x2xf32>) -> tensor<1x5x4x2x2xf32> {
  %0 = "tf.MaxPool3DGrad"(%x, %y, %z) <{ksize = [1, 2, 3, 1, 1], strides = [1, 2, 2, 1, 1], padding = "SAME"}> : (tensor<1x5x4x2x2xf32>, tensor<1x3x2x2x2xf32>, tensor<1x3x2x2x2xf32>) -> tensor<1x5x4x2x2xf32>
  return %0 : tensor<1x5x4x2x2xf32>
}

// Padding does not count, so the divisor varies along the one axis that has any.
// CHECK-LABEL: func.func @avg_pool(
// CHECK: "mhlo.reduce_window"(%arg0
// CHECK: dense<2.000000e+00> : tensor<5xf32>
// CHECK: mhlo.reduce_window
// CHECK: mhlo.divide
func.func @avg_pool(%x: tensor<1x5x4x2xf32>) -> tensor<1x3x2x2xf32> {
  %0 = "tf.AvgPool"(%x) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x5x4x2xf32>) -> tensor<1x3x2x2xf32>
  return %0 : tensor<1x3x2x2xf32>
}

// CHECK-LABEL: func.func @avg_pool_gradient(
// CHECK: mhlo.divide
// CHECK: interior_padding = dense<[0, 1, 1, 0]>
// CHECK: mhlo.reduce_window
func.func @avg_pool_gradient(%x: tensor<1x2x2x2xf32>) -> tensor<1x4x4x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[1, 4, 4, 2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.AvgPoolGrad"(%k0, %x) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<4xi32>, tensor<1x2x2x2xf32>) -> tensor<1x4x4x2xf32>
  return %0 : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: func.func @bias(
// CHECK: broadcast_dimensions = dense<1>
// CHECK: mhlo.add
func.func @bias(%x: tensor<3x3x3xf32>, %y: tensor<3xf32>) -> tensor<3x3x3xf32> {
  %0 = "tf.BiasAdd"(%x, %y) <{data_format = "NCHW"}> : (tensor<3x3x3xf32>, tensor<3xf32>) -> tensor<3x3x3xf32>
  return %0 : tensor<3x3x3xf32>
}

// CHECK-LABEL: func.func @bias_gradient(
// CHECK: applies mhlo.add across dimensions = [0, 1]
func.func @bias_gradient(%x: tensor<3x3x3xf32>) -> tensor<3xf32> {
  %0 = "tf.BiasAddGrad"(%x) : (tensor<3x3x3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @softmax(
// CHECK: applies mhlo.maximum
// CHECK: mhlo.exponential
// CHECK: mhlo.divide
func.func @softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.Softmax"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @log_softmax(
// CHECK: applies mhlo.maximum
// CHECK: mhlo.log
// CHECK: mhlo.subtract
func.func @log_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.LogSoftmax"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @cross_entropy(
// CHECK: mhlo.log
// CHECK: applies mhlo.add across dimensions = [1]
func.func @cross_entropy(%x: tensor<2x3xf32>, %y: tensor<1x3xf32>) -> (tensor<2xf32>, tensor<2x3xf32>) {
  %0:2 = "tf.SoftmaxCrossEntropyWithLogits"(%x, %y) : (tensor<2x3xf32>, tensor<1x3xf32>) -> (tensor<2xf32>, tensor<2x3xf32>)
  return %0#0, %0#1 : tensor<2xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @sparse_cross_entropy(
// CHECK-NOT: gather
// CHECK: mhlo.compare EQ
func.func @sparse_cross_entropy(%x: tensor<2x3xf32>, %y: tensor<2xi64>) -> (tensor<2xf32>, tensor<2x3xf32>) {
  %0:2 = "tf.SparseSoftmaxCrossEntropyWithLogits"(%x, %y) : (tensor<2x3xf32>, tensor<2xi64>) -> (tensor<2xf32>, tensor<2x3xf32>)
  return %0#0, %0#1 : tensor<2xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @l2_loss(
// CHECK: mhlo.multiply %arg0, %arg0
// CHECK: across dimensions = [0, 1]
func.func @l2_loss(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = "tf.L2Loss"(%x) : (tensor<2x3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @local_response(
// CHECK: window_dimensions = dense<[1, 1, 1, 3]>
// CHECK: mhlo.power
func.func @local_response(%x: tensor<1x2x2x5xf32>) -> tensor<1x2x2x5xf32> {
  %0 = "tf.LRN"(%x) <{depth_radius = 1}> : (tensor<1x2x2x5xf32>) -> tensor<1x2x2x5xf32>
  return %0 : tensor<1x2x2x5xf32>
}

// All that does not involve x is done once for each channel.
// CHECK-LABEL: func.func @inference(
// CHECK: mhlo.subtract %arg0
// CHECK: mhlo.rsqrt {{.*}} : tensor<3xf32>
// CHECK: mhlo.multiply %arg1, {{.*}} : tensor<3xf32>
func.func @inference(%x: tensor<2x3x4x5xf32>, %y: tensor<3xf32>, %z: tensor<3xf32>, %u: tensor<3xf32>, %v: tensor<3xf32>) -> (tensor<2x3x4x5xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<*xf32>) {
  %0:6 = "tf.FusedBatchNormV3"(%x, %y, %z, %u, %v) <{data_format = "NCHW", is_training = false}> : (tensor<2x3x4x5xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3x4x5xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<*xf32>)
  return %0#0, %0#1, %0#2, %0#3, %0#4, %0#5 : tensor<2x3x4x5xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<*xf32>
}

// CHECK-LABEL: func.func @training(
// CHECK: across dimensions = [0, 1, 2]
// CHECK: across dimensions = [0, 1, 2]
// CHECK: mhlo.rsqrt
func.func @training(%x: tensor<2x3x4x5xf32>, %y: tensor<5xf32>, %z: tensor<5xf32>, %u: tensor<0xf32>, %v: tensor<0xf32>) -> (tensor<2x3x4x5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>) {
  %0:5 = "tf.FusedBatchNorm"(%x, %y, %z, %u, %v) : (tensor<2x3x4x5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<0xf32>, tensor<0xf32>) -> (tensor<2x3x4x5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>)
  return %0#0, %0#1, %0#2, %0#3, %0#4 : tensor<2x3x4x5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>
}

// CHECK-LABEL: func.func @norm_gradient(
// CHECK: mhlo.rsqrt
// CHECK: across dimensions = [0, 1, 2]
func.func @norm_gradient(%x: tensor<2x1x2x3xf32>, %y: tensor<2x1x2x3xf32>, %z: tensor<3xf32>, %u: tensor<3xf32>, %v: tensor<3xf32>, %w: tensor<f32>) -> (tensor<2x1x2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<0xf32>) {
  %0:5 = "tf.FusedBatchNormGradV3"(%x, %y, %z, %u, %v, %w) : (tensor<2x1x2x3xf32>, tensor<2x1x2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<f32>) -> (tensor<2x1x2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<0xf32>)
  return %0#0, %0#1, %0#2, %0#3, %0#4 : tensor<2x1x2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<0xf32>
}

// CHECK-LABEL: func.func @upsampling_is_a_broadcast(
// CHECK-NOT: gather
// CHECK: -> tensor<1x2x3x3x2xf32>
// CHECK-NOT: gather
// CHECK: -> tensor<1x2x2x9x2xf32>
func.func @upsampling_is_a_broadcast(%x: tensor<1x2x3x2xf32>) -> tensor<1x4x9x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[4, 9]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ResizeNearestNeighbor"(%x, %k0) <{half_pixel_centers = true}> : (tensor<1x2x3x2xf32>, tensor<2xi32>) -> tensor<1x4x9x2xf32>
  return %0 : tensor<1x4x9x2xf32>
}

// CHECK-LABEL: func.func @bilinear(
// CHECK: mhlo.convert
// CHECK: dense<[0.000000e+00, 5.000000e-01, 0.000000e+00, 5.000000e-01, 0.000000e+00]>
func.func @bilinear(%x: tensor<1x2x3x2xui8>) -> tensor<1x3x5x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[3, 5]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ResizeBilinear"(%x, %k0) <{align_corners = true}> : (tensor<1x2x3x2xui8>, tensor<2xi32>) -> tensor<1x3x5x2xf32>
  return %0 : tensor<1x3x5x2xf32>
}

// CHECK-LABEL: func.func @max_pool_v2(
// CHECK: mhlo.reduce_window
func.func @max_pool_v2(%x0: tensor<1x4x5x2xf32>) -> tensor<1x2x3x2xf32> {
  %k1 = "tf.Const"() <{value = dense<[1, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %k2 = "tf.Const"() <{value = dense<[1, 2, 1, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.MaxPoolV2"(%x0, %k1, %k2) <{padding = "VALID"}> : (tensor<1x4x5x2xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x2x3x2xf32>
  return %0 : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: func.func @patches(
// CHECK: mhlo.slice
// CHECK: mhlo.concatenate
func.func @patches(%x0: tensor<1x4x5x2xf32>) -> tensor<1x2x3x8xf32> {
  %0 = "tf.ExtractImagePatches"(%x0) <{ksizes = [1, 2, 2, 1], strides = [1, 2, 1, 1], rates = [1, 1, 2, 1], padding = "VALID"}> : (tensor<1x4x5x2xf32>) -> tensor<1x2x3x8xf32>
  return %0 : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: func.func @bicubic(
// CHECK: mhlo.gather
func.func @bicubic(%x0: tensor<1x3x4x2xf32>) -> tensor<1x5x3x2xf32> {
  %k1 = "tf.Const"() <{value = dense<[5, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ResizeBicubic"(%x0, %k1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x5x3x2xf32>
  return %0 : tensor<1x5x3x2xf32>
}

// CHECK-LABEL: func.func @bilinear_gradient(
// CHECK: mhlo.scatter
func.func @bilinear_gradient(%x0: tensor<1x5x3x2xf32>, %x1: tensor<1x3x4x2xf32>) -> tensor<1x3x4x2xf32> {
  %0 = "tf.ResizeBilinearGrad"(%x0, %x1) : (tensor<1x5x3x2xf32>, tensor<1x3x4x2xf32>) -> tensor<1x3x4x2xf32>
  return %0 : tensor<1x3x4x2xf32>
}

// CHECK-LABEL: func.func @resize_area(
// CHECK: mhlo.gather
// CHECK: mhlo.reduce
func.func @resize_area(%x0: tensor<1x5x4x2xf32>) -> tensor<1x2x3x2xf32> {
  %x1 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ResizeArea"(%x0, %x1) : (tensor<1x5x4x2xf32>, tensor<2xi32>) -> tensor<1x2x3x2xf32>
  return %0 : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: func.func @unknown_scale(
// CHECK: tf.ScaleAndTranslate
func.func @unknown_scale(%x0: tensor<1x5x4x2xf32>, %x2: tensor<2xf32>, %x3: tensor<2xf32>) -> tensor<1x2x3x2xf32> {
  %x1 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ScaleAndTranslate"(%x0, %x1, %x2, %x3) : (tensor<1x5x4x2xf32>, tensor<2xi32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x3x2xf32>
  return %0 : tensor<1x2x3x2xf32>
}
