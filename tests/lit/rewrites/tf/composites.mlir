// RUN: xhlo-opt %s --split-input-file --tf-lift-composites --check-rewrites | FileCheck %s

// CHECK-LABEL: @dense
// CHECK-NEXT: %cst = "tf.Const"
// CHECK-NEXT: %0 = "tf.PartitionedCall"(%arg0, %arg1, %cst) <{config = "", config_proto = "", executor_type = "", f = @composite_matmul_with_bias_and_relu_fn_1}> {_tfl_quant_trait = "fully_quantizable"}
// CHECK-NEXT: return %0
// CHECK: func.func private @composite_matmul_with_bias_and_relu_fn_1(%arg0: tensor<3x2xf32>, %arg1: tensor<3x4xf32>, %arg2: tensor<4xf32>) -> tensor<2x4xf32> attributes {tf_quant.composite_function}
// CHECK-NEXT: %0 = "tf.MatMul"(%arg0, %arg1) <{transpose_a = true, transpose_b = false}> {attr_map = "0:transpose_a,1:transpose_b", device = "cpu"}
// CHECK-NEXT: %1 = "tf.BiasAdd"(%0, %arg2) :
// CHECK-NEXT: %2 = "tf.Relu"(%1) :
// CHECK-NEXT: return %2
func.func @dense(%x: tensor<3x2xf32>, %w: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = "tf.MatMul"(%x, %w) <{transpose_a = true, transpose_b = false}> {device = "cpu"} : (tensor<3x2xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %b = "tf.Const"() <{value = dense<[1.0, -2.0, 3.0, -4.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = "tf.BiasAdd"(%0, %b) : (tensor<2x4xf32>, tensor<4xf32>) -> tensor<2x4xf32>
  %2 = "tf.Relu"(%1) : (tensor<2x4xf32>) -> tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// -----

// A chain ends at a value that has another user.
// CHECK-LABEL: @shared
// CHECK-NEXT: %0 = "tf.PartitionedCall"(%arg0, %arg1) {{.*}}@composite_matmul_fn_1
// CHECK-NEXT: %1 = "tf.BiasAdd"(%0, %arg2)
// CHECK-NEXT: %2 = "tf.PartitionedCall"(%0, %1, %arg2) {{.*}}@composite_matmul_with_bias_fn_1
// CHECK-NEXT: %3 = "tf.Relu"(%2)
// CHECK-NEXT: return %2, %3
func.func @shared(%x: tensor<3x2xf32>, %w: tensor<2x3xf32>, %b: tensor<3xf32>) -> (tensor<3x3xf32>, tensor<3x3xf32>) {
  %0 = "tf.MatMul"(%x, %w) : (tensor<3x2xf32>, tensor<2x3xf32>) -> tensor<3x3xf32>
  %1 = "tf.BiasAdd"(%0, %b) : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  %2 = "tf.MatMul"(%0, %1) : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %3 = "tf.BiasAdd"(%2, %b) : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  %4 = "tf.Relu"(%3) : (tensor<3x3xf32>) -> tensor<3x3xf32>
  return %3, %4 : tensor<3x3xf32>, tensor<3x3xf32>
}

// -----

// Only channels-last ops are lifted, and an attribute that is left out keeps its number.
// CHECK-LABEL: @formats
// CHECK-NEXT: %0 = "tf.PartitionedCall"(%arg0, %arg1) {{.*}}@composite_conv2d_fn_1
// CHECK-NEXT: %1 = "tf.BiasAdd"(%0, %arg2)
// CHECK-NEXT: %2 = "tf.Conv2D"(%1, %arg1)
// CHECK-NEXT: %3 = "tf.Relu"(%2)
// CHECK: {attr_map = "0:strides,2:padding,3:explicit_paddings"}
func.func @formats(%x: tensor<1x2x4x2xf32>, %w: tensor<1x1x2x3xf32>, %b: tensor<2xf32>) -> tensor<1x3x4x3xf32> {
  %0 = "tf.Conv2D"(%x, %w) <{explicit_paddings = [], padding = "SAME", strides = [1, 1, 1, 1]}> : (tensor<1x2x4x2xf32>, tensor<1x1x2x3xf32>) -> tensor<1x2x4x3xf32>
  %1 = "tf.BiasAdd"(%0, %b) <{data_format = "NCHW"}> : (tensor<1x2x4x3xf32>, tensor<2xf32>) -> tensor<1x2x4x3xf32>
  %2 = "tf.Conv2D"(%1, %w) <{data_format = "NCHW", padding = "SAME", strides = [1, 1, 1, 1]}> : (tensor<1x2x4x3xf32>, tensor<1x1x2x3xf32>) -> tensor<1x3x4x3xf32>
  %3 = "tf.Relu"(%2) : (tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32>
  return %3 : tensor<1x3x4x3xf32>
}

// -----

// A bias after the activation stays out. Only f32 is marked as quantisable.
// CHECK-LABEL: @batches
// CHECK-NEXT: %0 = "tf.PartitionedCall"(%arg0, %arg0) {{.*}}@composite_batch_matmul_with_relu6_fn_1}> :
// CHECK-NEXT: %1 = "tf.BiasAdd"(%0, %arg1)
// CHECK: "tf.BatchMatMulV3"(%arg0, %arg1) <{adj_y = true}> :
func.func @batches(%x: tensor<2x3x4xf64>, %b: tensor<3xf64>) -> tensor<2x3x3xf64> {
  %0 = "tf.BatchMatMulV3"(%x, %x) <{adj_y = true}> : (tensor<2x3x4xf64>, tensor<2x3x4xf64>) -> tensor<2x3x3xf64>
  %1 = "tf.Relu6"(%0) : (tensor<2x3x3xf64>) -> tensor<2x3x3xf64>
  %2 = "tf.BiasAdd"(%1, %b) : (tensor<2x3x3xf64>, tensor<3xf64>) -> tensor<2x3x3xf64>
  return %2 : tensor<2x3x3xf64>
}

// -----

// A product does not move into a branch, a name is not reused, and a composite is left alone.
// CHECK-LABEL: @branch
// CHECK-NEXT: %0 = "tf.PartitionedCall"(%arg0, %arg0) {{.*}}@composite_matmul_fn_2
// CHECK-NEXT: "tf.IfRegion"
// CHECK-NEXT: "tf.Relu"(%0)
// CHECK: func.func private @composite_matmul_fn_1
// CHECK-NEXT: "tf.MatMul"
func.func @branch(%x: tensor<2x2xf32>, %p: tensor<i1>) -> tensor<2x2xf32> {
  %0 = "tf.MatMul"(%x, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "tf.IfRegion"(%p) <{is_stateless = true}> ({
    %2 = "tf.Relu"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
    "tf.Yield"(%2) : (tensor<2x2xf32>) -> ()
  }, {
    "tf.Yield"(%x) : (tensor<2x2xf32>) -> ()
  }) : (tensor<i1>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}
func.func private @composite_matmul_fn_1(%x: tensor<2x2xf32>) -> tensor<2x2xf32> attributes {tf_quant.composite_function} {
  %0 = "tf.MatMul"(%x, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
