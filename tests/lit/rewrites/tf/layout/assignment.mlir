// RUN: xhlo-opt %s --tf-layout-assignment=force-data-format=NCHW --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --tf-layout-assignment=force-data-format=NHWC --check-rewrites | FileCheck %s --check-prefix=NHWC

// CHECK-LABEL: @convolution
// CHECK-NEXT: dense<[0, 3, 1, 2]>
// CHECK-NEXT: %0 = "tf.Transpose"(%arg0, %cst)
// CHECK-NEXT: %1 = "tf.Conv2D"(%0, %arg1) <{data_format = "NCHW", dilations = [1, 1, 1, 2], explicit_paddings = [0, 0, 0, 0, 1, 2, 3, 4], padding = "EXPLICIT", strides = [1, 1, 2, 1]}> {{.*}} -> tensor<1x4x4x12xf32>
// CHECK-NEXT: dense<[0, 2, 3, 1]>
// CHECK-NEXT: "tf.Transpose"(%1,
// NHWC-LABEL: @convolution
// NHWC-NEXT: "tf.Conv2D"(%arg0, %arg1)
func.func @convolution(%x: tensor<1x6x7x3xf32>, %w: tensor<3x2x3x4xf32>) -> tensor<1x4x12x4xf32> {
  %0 = "tf.Conv2D"(%x, %w) <{dilations = [1, 1, 2, 1], explicit_paddings = [0, 0, 1, 2, 3, 4, 0, 0], padding = "EXPLICIT", strides = [1, 2, 1, 1]}> : (tensor<1x6x7x3xf32>, tensor<3x2x3x4xf32>) -> tensor<1x4x12x4xf32>
  return %0 : tensor<1x4x12x4xf32>
}

// CHECK-LABEL: @gradients
// CHECK: dense<[1, 3, 6, 7]>
// CHECK: "tf.Conv2DBackpropInput"{{.*}}"NCHW"{{.*}} -> tensor<1x3x6x7xf32>
// CHECK: %[[FILTER:.*]] = "tf.Conv2DBackpropFilter"{{.*}}"NCHW"
// CHECK: %[[BIAS:.*]] = "tf.BiasAddGrad"{{.*}}"NCHW"
// CHECK-NEXT: return %{{.*}}, %[[FILTER]], %[[BIAS]]
func.func @gradients(%x: tensor<1x6x7x3xf32>, %w: tensor<3x2x3x4xf32>, %g: tensor<1x3x7x4xf32>) -> (tensor<1x6x7x3xf32>, tensor<3x2x3x4xf32>, tensor<4xf32>) {
  %image = "tf.Const"() <{value = dense<[1, 6, 7, 3]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %filter = "tf.Const"() <{value = dense<[3, 2, 3, 4]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.Conv2DBackpropInput"(%image, %w, %g) <{padding = "SAME", strides = [1, 2, 1, 1]}> : (tensor<4xi32>, tensor<3x2x3x4xf32>, tensor<1x3x7x4xf32>) -> tensor<1x6x7x3xf32>
  %1 = "tf.Conv2DBackpropFilter"(%x, %filter, %g) <{padding = "SAME", strides = [1, 2, 1, 1]}> : (tensor<1x6x7x3xf32>, tensor<4xi32>, tensor<1x3x7x4xf32>) -> tensor<3x2x3x4xf32>
  %2 = "tf.BiasAddGrad"(%g) : (tensor<1x3x7x4xf32>) -> tensor<4xf32>
  return %0, %1, %2 : tensor<1x6x7x3xf32>, tensor<3x2x3x4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @channels_first
// CHECK-NOT: tf.Transpose
// NHWC-LABEL: @channels_first
// NHWC: "tf.MaxPool"{{.*}}<{data_format = "NHWC", ksize = [1, 2, 3, 1], padding = "VALID", strides = [1, 2, 1, 1]}>
// NHWC: "tf.FusedBatchNormV3"{{.*}}"NHWC"{{.*}} -> (tensor<2x2x3x3xf32>,
func.func @channels_first(%x: tensor<2x3x4x5xf32>, %v: tensor<3xf32>) -> (tensor<2x3x2x3xf32>, tensor<3xf32>) {
  %0 = "tf.MaxPool"(%x) <{data_format = "NCHW", ksize = [1, 1, 2, 3], padding = "VALID", strides = [1, 1, 2, 1]}> : (tensor<2x3x4x5xf32>) -> tensor<2x3x2x3xf32>
  %1:6 = "tf.FusedBatchNormV3"(%0, %v, %v, %v, %v) <{data_format = "NCHW"}> : (tensor<2x3x2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3x2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<*xf32>)
  return %1#0, %1#1 : tensor<2x3x2x3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @a_bias_on_a_matrix_stays
// CHECK-NEXT: "tf.BiasAdd"(%arg0, %arg1)
func.func @a_bias_on_a_matrix_stays(%x: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.BiasAdd"(%x, %b) : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @patches_have_no_format
// CHECK-NEXT: "tf.ExtractImagePatches"(%arg0)
func.func @patches_have_no_format(%x: tensor<1x4x4x2xf32>) -> tensor<1x3x3x8xf32> {
  %0 = "tf.ExtractImagePatches"(%x) <{ksizes = [1, 2, 2, 1], padding = "VALID", rates = [1, 1, 1, 1], strides = [1, 1, 1, 1]}> : (tensor<1x4x4x2xf32>) -> tensor<1x3x3x8xf32>
  return %0 : tensor<1x3x3x8xf32>
}
