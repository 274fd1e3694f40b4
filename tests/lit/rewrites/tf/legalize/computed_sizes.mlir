// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @flatten(
// CHECK: mhlo.divide
// CHECK: mhlo.dynamic_reshape %arg0, %{{.*}} -> tensor<?x2xf32>
func.func @flatten(%x: tensor<?x4xf32>) -> tensor<?x2xf32> {
  %shape = "tf.Const"() <{value = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Reshape"(%x, %shape) : (tensor<?x4xf32>, tensor<2xi32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: func.func @where(
// CHECK: mhlo.sort
// CHECK: mhlo.real_dynamic_slice
func.func @where(%x: tensor<?x3xi1>) -> tensor<?x2xi64> {
  %0 = "tf.Where"(%x) : (tensor<?x3xi1>) -> tensor<?x2xi64>
  return %0 : tensor<?x2xi64>
}

// The constant holds the bytes 1, 2 and 255.
// CHECK-LABEL: func.func @quantized(
// CHECK-SAME: -> (tensor<?xui8>, tensor<3xf32>)
// CHECK-NOT: "tf.
// CHECK: dense<[1, 2, -1]> : tensor<3xi8>
func.func @quantized(%x: tensor<?xf32>, %low: tensor<f32>, %high: tensor<f32>) -> (tensor<?x!tf_type.quint8>, tensor<3xf32>) {
  %0:3 = "tf.QuantizeV2"(%x, %low, %high) : (tensor<?xf32>, tensor<f32>, tensor<f32>) -> (tensor<?x!tf_type.quint8>, tensor<f32>, tensor<f32>)
  %weights = "tf.Const"() <{value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2033207D207D2074656E736F725F636F6E74656E743A20225C3030315C3030325C33373722"> : tensor<3x!tf_type.qint8>}> : () -> tensor<3x!tf_type.qint8>
  %1 = "tf.Dequantize"(%weights, %low, %high) <{mode = "SCALED"}> : (tensor<3x!tf_type.qint8>, tensor<f32>, tensor<f32>) -> tensor<3xf32>
  return %0#0, %1 : tensor<?x!tf_type.quint8>, tensor<3xf32>
}

// CHECK-LABEL: func.func @unknown_rank(
// CHECK: "tf.Dequantize"
func.func @unknown_rank(%x: tensor<*x!tf_type.qint8>, %low: tensor<f32>, %high: tensor<f32>) -> tensor<*xf32> {
  %0 = "tf.Dequantize"(%x, %low, %high) : (tensor<*x!tf_type.qint8>, tensor<f32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
