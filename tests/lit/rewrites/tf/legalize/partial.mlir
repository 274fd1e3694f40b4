// RUN: xhlo-opt %s --xla-legalize-tf=known-sizes --check-rewrites | FileCheck %s

// What cannot be legalized stays.

// CHECK-LABEL: func.func @strings(
// CHECK: "tf.ConcatV2"
func.func @strings(%x: tensor<2x!tf_type.string>, %y: tensor<3x!tf_type.string>) -> tensor<5x!tf_type.string> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ConcatV2"(%x, %y, %k0) : (tensor<2x!tf_type.string>, tensor<3x!tf_type.string>, tensor<i32>) -> tensor<5x!tf_type.string>
  return %0 : tensor<5x!tf_type.string>
}

// CHECK-LABEL: func.func @strings_added(
// CHECK: "tf.Add"
func.func @strings_added(%x: tensor<2x!tf_type.string>, %y: tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string> {
  %0 = "tf.Add"(%x, %y) : (tensor<2x!tf_type.string>, tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string>
  return %0 : tensor<2x!tf_type.string>
}

// CHECK-LABEL: func.func @strings_compared(
// CHECK: "tf.Equal"
func.func @strings_compared(%x: tensor<2x!tf_type.string>, %y: tensor<2x!tf_type.string>) -> tensor<2xi1> {
  %0 = "tf.Equal"(%x, %y) : (tensor<2x!tf_type.string>, tensor<2x!tf_type.string>) -> tensor<2xi1>
  return %0 : tensor<2xi1>
}

// CHECK-LABEL: func.func @strings_cast(
// CHECK: "tf.Cast"
func.func @strings_cast(%x: tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string> {
  %0 = "tf.Cast"(%x) : (tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string>
  return %0 : tensor<2x!tf_type.string>
}

// CHECK-LABEL: func.func @strings_stopped(
// CHECK: "tf.StopGradient"
func.func @strings_stopped(%x: tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string> {
  %0 = "tf.StopGradient"(%x) : (tensor<2x!tf_type.string>) -> tensor<2x!tf_type.string>
  return %0 : tensor<2x!tf_type.string>
}

// CHECK-LABEL: func.func @shape_of_unknown_rank(
// CHECK: "tf.Shape"
func.func @shape_of_unknown_rank(%x: tensor<*xf32>) -> tensor<?xi32> {
  %0 = "tf.Shape"(%x) : (tensor<*xf32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: func.func @size_of_unknown_rank(
// CHECK: "tf.Size"
func.func @size_of_unknown_rank(%x: tensor<*xf32>) -> tensor<i32> {
  %0 = "tf.Size"(%x) : (tensor<*xf32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: func.func @broadcast_of_unknown_rank(
// CHECK: "tf.FloorMod"
func.func @broadcast_of_unknown_rank(%x: tensor<*xf32>, %y: tensor<3xf32>) -> tensor<*xf32> {
  %0 = "tf.FloorMod"(%x, %y) : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @activation_of_unknown_rank(
// CHECK: "tf.Relu"
func.func @activation_of_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Relu"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @leak_of_unknown_rank(
// CHECK: "tf.LeakyRelu"
func.func @leak_of_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.LeakyRelu"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @select_of_unknown_rank(
// CHECK: "tf.Select"
func.func @select_of_unknown_rank(%x: tensor<*xi1>, %y: tensor<3xf32>, %z: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tf.Select"(%x, %y, %z) : (tensor<*xi1>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @may_not_broadcast(
// CHECK: "tf.Equal"
func.func @may_not_broadcast(%x: tensor<?xf32>, %y: tensor<3xf32>) -> tensor<*xi1> {
  %0 = "tf.Equal"(%x, %y) <{incompatible_shape_error = false}> : (tensor<?xf32>, tensor<3xf32>) -> tensor<*xi1>
  return %0 : tensor<*xi1>
}

// CHECK-LABEL: func.func @permutation(
// CHECK: "tf.Transpose"
func.func @permutation(%x: tensor<2x3xf32>, %y: tensor<2xi32>) -> tensor<?x?xf32> {
  %0 = "tf.Transpose"(%x, %y) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @reshape(
// CHECK: "tf.Reshape"
func.func @reshape(%x: tensor<2x3xf32>, %y: tensor<2xi32>) -> tensor<?x?xf32> {
  %0 = "tf.Reshape"(%x, %y) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @expand_dims(
// CHECK: "tf.ExpandDims"
func.func @expand_dims(%x: tensor<2xf32>, %y: tensor<i32>) -> tensor<?x?xf32> {
  %0 = "tf.ExpandDims"(%x, %y) : (tensor<2xf32>, tensor<i32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @which_axes_are_one(
// CHECK: "tf.Squeeze"
func.func @which_axes_are_one(%x: tensor<?x1xf32>) -> tensor<*xf32> {
  %0 = "tf.Squeeze"(%x) : (tensor<?x1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @broadcast_to(
// CHECK: "tf.BroadcastTo"
func.func @broadcast_to(%x: tensor<1xf32>, %y: tensor<2xi32>) -> tensor<?x?xf32> {
  %0 = "tf.BroadcastTo"(%x, %y) : (tensor<1xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @tile(
// CHECK: "tf.Tile"
func.func @tile(%x: tensor<2xf32>, %y: tensor<1xi32>) -> tensor<?xf32> {
  %0 = "tf.Tile"(%x, %y) : (tensor<2xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @reverse(
// CHECK: "tf.ReverseV2"
func.func @reverse(%x: tensor<2x3xf32>, %y: tensor<1xi32>) -> tensor<2x3xf32> {
  %0 = "tf.ReverseV2"(%x, %y) : (tensor<2x3xf32>, tensor<1xi32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @roll(
// CHECK: "tf.Roll"
func.func @roll(%x: tensor<2x3xf32>, %y: tensor<i32>) -> tensor<2x3xf32> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Roll"(%x, %k0, %y) : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @pad(
// CHECK: "tf.Pad"
func.func @pad(%x: tensor<2xf32>, %y: tensor<1x2xi32>) -> tensor<?xf32> {
  %0 = "tf.Pad"(%x, %y) : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @mirror_pad(
// CHECK: "tf.MirrorPad"
func.func @mirror_pad(%x: tensor<?xf32>) -> tensor<?xf32> {
  %k0 = "tf.Const"() <{value = dense<[[1, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = "tf.MirrorPad"(%x, %k0) <{mode = "REFLECT"}> : (tensor<?xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @pack(
// CHECK: "tf.Pack"
func.func @pack(%x: tensor<*xf32>, %y: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Pack"(%x, %y) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @unpack(
// CHECK: "tf.Unpack"
func.func @unpack(%x: tensor<2x?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0:2 = "tf.Unpack"(%x) : (tensor<2x?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func.func @concat(
// CHECK: "tf.ConcatV2"
func.func @concat(%x: tensor<2x2xf32>, %y: tensor<2x2xf32>, %z: tensor<i32>) -> tensor<?x?xf32> {
  %0 = "tf.ConcatV2"(%x, %y, %z) : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<i32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @split(
// CHECK: "tf.Split"
func.func @split(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = "tf.Split"(%k0, %x) : (tensor<i32>, tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func.func @slice(
// CHECK: "tf.Slice"
func.func @slice(%x: tensor<4xf32>, %y: tensor<1xi32>) -> tensor<?xf32> {
  %k0 = "tf.Const"() <{value = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.Slice"(%x, %k0, %y) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @strided_slice(
// CHECK: "tf.StridedSlice"
func.func @strided_slice(%x: tensor<4xf32>, %y: tensor<1xi32>, %z: tensor<1xi32>) -> tensor<?xf32> {
  %k0 = "tf.Const"() <{value = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.StridedSlice"(%x, %y, %z, %k0) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @slice_gradient(
// CHECK: "tf.StridedSliceGrad"
func.func @slice_gradient(%x: tensor<1xi32>, %y: tensor<2xf32>) -> tensor<4xf32> {
  %k0 = "tf.Const"() <{value = dense<[4]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k1 = "tf.Const"() <{value = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k2 = "tf.Const"() <{value = dense<[4]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.StridedSliceGrad"(%k0, %k1, %k2, %x, %y) : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<2xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @space_to_batch(
// CHECK: "tf.SpaceToBatchND"
func.func @space_to_batch(%x: tensor<1x4xf32>, %y: tensor<1xi32>) -> tensor<?x?xf32> {
  %k0 = "tf.Const"() <{value = dense<[[0, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = "tf.SpaceToBatchND"(%x, %y, %k0) : (tensor<1x4xf32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @batch_to_space(
// CHECK: "tf.BatchToSpaceND"
func.func @batch_to_space(%x: tensor<2x4xf32>, %y: tensor<1x2xi32>) -> tensor<?x?xf32> {
  %k0 = "tf.Const"() <{value = dense<[2]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.BatchToSpaceND"(%x, %k0, %y) : (tensor<2x4xf32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @depth_to_space(
// CHECK: "tf.DepthToSpace"
func.func @depth_to_space(%x: tensor<1x?x2x4xf32>) -> tensor<1x?x4x1xf32> {
  %0 = "tf.DepthToSpace"(%x) <{block_size = 2}> : (tensor<1x?x2x4xf32>) -> tensor<1x?x4x1xf32>
  return %0 : tensor<1x?x4x1xf32>
}

// CHECK-LABEL: func.func @fill(
// CHECK: "tf.Fill"
func.func @fill(%x: tensor<2xi32>, %y: tensor<f32>) -> tensor<?x?xf32> {
  %0 = "tf.Fill"(%x, %y) : (tensor<2xi32>, tensor<f32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @range(
// CHECK: "tf.Range"
func.func @range(%x: tensor<i32>) -> tensor<?xi32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Range"(%k0, %x, %k1) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: func.func @broadcast_args(
// CHECK: "tf.BroadcastArgs"
func.func @broadcast_args(%x: tensor<?xi32>, %y: tensor<2xi32>) -> tensor<?xi32> {
  %0 = "tf.BroadcastArgs"(%x, %y) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: func.func @concat_offset(
// CHECK: "tf.ConcatOffset"
func.func @concat_offset(%x: tensor<i32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = "tf.ConcatOffset"(%x, %y) : (tensor<i32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func.func @gather(
// CHECK: "tf.GatherV2"
func.func @gather(%x: tensor<2x3xf32>, %y: tensor<i32>, %z: tensor<i32>) -> tensor<?xf32> {
  %0 = "tf.GatherV2"(%x, %y, %z) : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @gather_nd(
// CHECK: "tf.GatherNd"
func.func @gather_nd(%x: tensor<2x3xf32>, %y: tensor<4x?xi32>) -> tensor<*xf32> {
  %0 = "tf.GatherNd"(%x, %y) : (tensor<2x3xf32>, tensor<4x?xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @scatter(
// CHECK: "tf.TensorScatterAdd"
func.func @scatter(%x: tensor<*xf32>, %y: tensor<2x1xi32>, %z: tensor<2xf32>) -> tensor<*xf32> {
  %0 = "tf.TensorScatterAdd"(%x, %y, %z) : (tensor<*xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @scatter_nd(
// CHECK: "tf.ScatterNd"
func.func @scatter_nd(%x: tensor<2x1xi32>, %y: tensor<2xf32>, %z: tensor<1xi32>) -> tensor<?xf32> {
  %0 = "tf.ScatterNd"(%x, %y, %z) : (tensor<2x1xi32>, tensor<2xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @segments(
// CHECK: "tf.UnsortedSegmentSum"
func.func @segments(%x: tensor<4xf32>, %y: tensor<4xi32>, %z: tensor<i32>) -> tensor<?xf32> {
  %0 = "tf.UnsortedSegmentSum"(%x, %y, %z) : (tensor<4xf32>, tensor<4xi32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @stitch(
// CHECK: "tf.DynamicStitch"
func.func @stitch(%x: tensor<2xi32>, %y: tensor<2xf32>) -> tensor<?xf32> {
  %0 = "tf.DynamicStitch"(%x, %y) : (tensor<2xi32>, tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @invert_permutation(
// CHECK: "tf.InvertPermutation"
func.func @invert_permutation(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = "tf.InvertPermutation"(%x) : (tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: func.func @one_hot(
// CHECK: "tf.OneHot"
func.func @one_hot(%x: tensor<2xi32>, %y: tensor<i32>, %z: tensor<f32>, %u: tensor<f32>) -> tensor<2x?xf32> {
  %0 = "tf.OneHot"(%x, %y, %z, %u) : (tensor<2xi32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: func.func @reverse_sequence(
// CHECK: "tf.ReverseSequence"
func.func @reverse_sequence(%x: tensor<2x?xf32>, %y: tensor<2xi32>) -> tensor<2x?xf32> {
  %0 = "tf.ReverseSequence"(%x, %y) <{seq_dim = 1}> : (tensor<2x?xf32>, tensor<2xi32>) -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: func.func @where(
// CHECK: "tf.Where"
func.func @where(%x: tensor<3xi1>) -> tensor<?x1xi64> {
  %0 = "tf.Where"(%x) : (tensor<3xi1>) -> tensor<?x1xi64>
  return %0 : tensor<?x1xi64>
}

// CHECK-LABEL: func.func @same_padding_of_unknown_size(
// CHECK: "tf.Conv2D"
func.func @same_padding_of_unknown_size(%x: tensor<1x?x4x1xf32>, %y: tensor<2x2x1x1xf32>) -> tensor<1x?x2x1xf32> {
  %0 = "tf.Conv2D"(%x, %y) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x?x4x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x?x2x1xf32>
  return %0 : tensor<1x?x2x1xf32>
}

// CHECK-LABEL: func.func @input_gradient(
// CHECK: "tf.Conv2DBackpropInput"
func.func @input_gradient(%x: tensor<4xi32>, %y: tensor<2x2x1x1xf32>, %z: tensor<1x2x2x1xf32>) -> tensor<?x?x?x?xf32> {
  %0 = "tf.Conv2DBackpropInput"(%x, %y, %z) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<4xi32>, tensor<2x2x1x1xf32>, tensor<1x2x2x1xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}

// CHECK-LABEL: func.func @filter_gradient(
// CHECK: "tf.Conv2DBackpropFilter"
func.func @filter_gradient(%x: tensor<1x4x4x1xf32>, %y: tensor<4xi32>, %z: tensor<1x2x2x1xf32>) -> tensor<?x?x?x?xf32> {
  %0 = "tf.Conv2DBackpropFilter"(%x, %y, %z) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x4x4x1xf32>, tensor<4xi32>, tensor<1x2x2x1xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}

// CHECK-LABEL: func.func @max_pool(
// CHECK: "tf.MaxPool"
func.func @max_pool(%x: tensor<1x?x4x1xf32>) -> tensor<1x?x2x1xf32> {
  %0 = "tf.MaxPool"(%x) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x?x4x1xf32>) -> tensor<1x?x2x1xf32>
  return %0 : tensor<1x?x2x1xf32>
}

// CHECK-LABEL: func.func @max_pool_gradient(
// CHECK: "tf.MaxPoolGrad"
func.func @max_pool_gradient(%x: tensor<*xf32>, %y: tensor<*xf32>, %z: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.MaxPoolGrad"(%x, %y, %z) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @max_pool_3d_gradient(
// CHECK: "tf.MaxPool3DGrad"
func.func @max_pool_3d_gradient(%x: tensor<*xf32>, %y: tensor<*xf32>, %z: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.MaxPool3DGrad"(%x, %y, %z) <{ksize = [1, 2, 3, 1, 1], strides = [1, 2, 2, 1, 1], padding = "SAME"}> : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @avg_pool(
// CHECK: "tf.AvgPool"
func.func @avg_pool(%x: tensor<1x?x4x1xf32>) -> tensor<1x?x2x1xf32> {
  %0 = "tf.AvgPool"(%x) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x?x4x1xf32>) -> tensor<1x?x2x1xf32>
  return %0 : tensor<1x?x2x1xf32>
}

// CHECK-LABEL: func.func @avg_pool_gradient(
// CHECK: "tf.AvgPoolGrad"
func.func @avg_pool_gradient(%x: tensor<4xi32>, %y: tensor<1x2x2x1xf32>) -> tensor<*xf32> {
  %0 = "tf.AvgPoolGrad"(%x, %y) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<4xi32>, tensor<1x2x2x1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @bias(
// CHECK: "tf.BiasAdd"
func.func @bias(%x: tensor<*xf32>, %y: tensor<3xf32>) -> tensor<*xf32> {
  %0 = "tf.BiasAdd"(%x, %y) : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @bias_gradient(
// CHECK: "tf.BiasAddGrad"
func.func @bias_gradient(%x: tensor<*xf32>) -> tensor<?xf32> {
  %0 = "tf.BiasAddGrad"(%x) : (tensor<*xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @softmax(
// CHECK: "tf.Softmax"
func.func @softmax(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Softmax"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @log_softmax(
// CHECK: "tf.LogSoftmax"
func.func @log_softmax(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.LogSoftmax"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @cross_entropy(
// CHECK: "tf.SoftmaxCrossEntropyWithLogits"
func.func @cross_entropy(%x: tensor<*xf32>, %y: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2x3xf32>) {
  %0:2 = "tf.SoftmaxCrossEntropyWithLogits"(%x, %y) : (tensor<*xf32>, tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2x3xf32>)
  return %0#0, %0#1 : tensor<2xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @sparse_cross_entropy(
// CHECK: "tf.SparseSoftmaxCrossEntropyWithLogits"
func.func @sparse_cross_entropy(%x: tensor<2x?xf32>, %y: tensor<2xi32>) -> (tensor<2xf32>, tensor<2x?xf32>) {
  %0:2 = "tf.SparseSoftmaxCrossEntropyWithLogits"(%x, %y) : (tensor<2x?xf32>, tensor<2xi32>) -> (tensor<2xf32>, tensor<2x?xf32>)
  return %0#0, %0#1 : tensor<2xf32>, tensor<2x?xf32>
}

// CHECK-LABEL: func.func @l2_loss(
// CHECK: "tf.L2Loss"
func.func @l2_loss(%x: tensor<*xf32>) -> tensor<f32> {
  %0 = "tf.L2Loss"(%x) : (tensor<*xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @local_response(
// CHECK: "tf.LRN"
func.func @local_response(%x: tensor<1x2x2x?xf32>) -> tensor<1x2x2x?xf32> {
  %0 = "tf.LRN"(%x) : (tensor<1x2x2x?xf32>) -> tensor<1x2x2x?xf32>
  return %0 : tensor<1x2x2x?xf32>
}

// CHECK-LABEL: func.func @batch_norm(
// CHECK: "tf.FusedBatchNorm"
func.func @batch_norm(%x: tensor<*xf32>, %y: tensor<3xf32>, %z: tensor<3xf32>, %u: tensor<3xf32>, %v: tensor<3xf32>) -> (tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0:5 = "tf.FusedBatchNorm"(%x, %y, %z, %u, %v) : (tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %0#0, %0#1, %0#2, %0#3, %0#4 : tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func.func @norm_gradient(
// CHECK: "tf.FusedBatchNormGradV3"
func.func @norm_gradient(%x: tensor<*xf32>, %y: tensor<*xf32>, %z: tensor<3xf32>, %u: tensor<3xf32>, %v: tensor<3xf32>, %w: tensor<f32>) -> (tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<0xf32>) {
  %0:5 = "tf.FusedBatchNormGradV3"(%x, %y, %z, %u, %v, %w) : (tensor<*xf32>, tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<f32>) -> (tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<0xf32>)
  return %0#0, %0#1, %0#2, %0#3, %0#4 : tensor<*xf32>, tensor<3xf32>, tensor<3xf32>, tensor<0xf32>, tensor<0xf32>
}

// CHECK-LABEL: func.func @nearest(
// CHECK: "tf.ResizeNearestNeighbor"
func.func @nearest(%x: tensor<1x2x2x1xf32>, %y: tensor<2xi32>) -> tensor<1x?x?x1xf32> {
  %0 = "tf.ResizeNearestNeighbor"(%x, %y) : (tensor<1x2x2x1xf32>, tensor<2xi32>) -> tensor<1x?x?x1xf32>
  return %0 : tensor<1x?x?x1xf32>
}

// CHECK-LABEL: func.func @bilinear(
// CHECK: "tf.ResizeBilinear"
func.func @bilinear(%x: tensor<1x?x2x1xf32>) -> tensor<1x3x3x1xf32> {
  %k0 = "tf.Const"() <{value = dense<[3, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ResizeBilinear"(%x, %k0) : (tensor<1x?x2x1xf32>, tensor<2xi32>) -> tensor<1x3x3x1xf32>
  return %0 : tensor<1x3x3x1xf32>
}

// CHECK-LABEL: func.func @sum(
// CHECK: "tf.Sum"
func.func @sum(%x: tensor<2x3xf32>, %y: tensor<i32>) -> tensor<?xf32> {
  %0 = "tf.Sum"(%x, %y) : (tensor<2x3xf32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @mean(
// CHECK: "tf.Mean"
func.func @mean(%x: tensor<2x3xf32>, %y: tensor<i32>) -> tensor<?xf32> {
  %0 = "tf.Mean"(%x, %y) : (tensor<2x3xf32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @arg_max(
// CHECK: "tf.ArgMax"
func.func @arg_max(%x: tensor<2x3xf32>, %y: tensor<i32>) -> tensor<?xi64> {
  %0 = "tf.ArgMax"(%x, %y) : (tensor<2x3xf32>, tensor<i32>) -> tensor<?xi64>
  return %0 : tensor<?xi64>
}

// CHECK-LABEL: func.func @cumsum(
// CHECK: "tf.Cumsum"
func.func @cumsum(%x: tensor<?xf32>) -> tensor<?xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Cumsum"(%x, %k0) : (tensor<?xf32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @top_k(
// CHECK: "tf.TopKV2"
func.func @top_k(%x: tensor<5xf32>, %y: tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>) {
  %0:2 = "tf.TopKV2"(%x, %y) : (tensor<5xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xi32>
}

// CHECK-LABEL: func.func @ellipsis_may_broadcast(
// CHECK: "tf.Einsum"
func.func @ellipsis_may_broadcast(%x: tensor<?x3xf32>, %y: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = "tf.Einsum"(%x, %y) <{equation = "...k,...k->..."}> : (tensor<?x3xf32>, tensor<2x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @band(
// CHECK: "tf.MatrixBandPart"
func.func @band(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.MatrixBandPart"(%x, %k0, %k1) : (tensor<?x3xf32>, tensor<i32>, tensor<i32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func.func @diagonals(
// CHECK: "tf.MatrixDiagPartV3"
func.func @diagonals(%x: tensor<3x3xf32>, %y: tensor<i32>, %z: tensor<f32>) -> tensor<*xf32> {
  %0 = "tf.MatrixDiagPartV3"(%x, %y, %z) : (tensor<3x3xf32>, tensor<i32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @diagonal_matrix(
// CHECK: "tf.MatrixDiagV3"
func.func @diagonal_matrix(%x: tensor<3xf32>, %y: tensor<i32>, %z: tensor<f32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.MatrixDiagV3"(%x, %y, %k0, %k1, %z) : (tensor<3xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @set_diagonals(
// CHECK: "tf.MatrixSetDiagV3"
func.func @set_diagonals(%x: tensor<3x3xf32>, %y: tensor<3xf32>, %z: tensor<i32>) -> tensor<3x3xf32> {
  %0 = "tf.MatrixSetDiagV3"(%x, %y, %z) : (tensor<3x3xf32>, tensor<3xf32>, tensor<i32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: func.func @cholesky(
// CHECK: "tf.Cholesky"
func.func @cholesky(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = "tf.Cholesky"(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @solve(
// CHECK: "tf.MatrixTriangularSolve"
func.func @solve(%x: tensor<*xf32>, %y: tensor<3x1xf32>) -> tensor<*xf32> {
  %0 = "tf.MatrixTriangularSolve"(%x, %y) : (tensor<*xf32>, tensor<3x1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @real_transform(
// CHECK: "tf.RFFT"
func.func @real_transform(%x: tensor<4xf32>, %y: tensor<1xi32>) -> tensor<?xcomplex<f32>> {
  %0 = "tf.RFFT"(%x, %y) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xcomplex<f32>>
  return %0 : tensor<?xcomplex<f32>>
}

// Constants and operands cannot be broadcast to a shape whose rank is unknown.
// CHECK-LABEL: func.func @activations_of_unknown_rank(
// CHECK-NEXT: "tf.Elu"
// CHECK-NEXT: "tf.Relu6"
// CHECK-NEXT: "tf.Selu"
// CHECK-NEXT: "tf.Softplus"
// CHECK-NEXT: "tf.Softsign"
func.func @activations_of_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Elu"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  %1 = "tf.Relu6"(%0) : (tensor<*xf32>) -> tensor<*xf32>
  %2 = "tf.Selu"(%1) : (tensor<*xf32>) -> tensor<*xf32>
  %3 = "tf.Softplus"(%2) : (tensor<*xf32>) -> tensor<*xf32>
  %4 = "tf.Softsign"(%3) : (tensor<*xf32>) -> tensor<*xf32>
  return %4 : tensor<*xf32>
}

// CHECK-LABEL: func.func @derivatives_of_unknown_rank(
// CHECK-NEXT: "tf.EluGrad"
// CHECK-NEXT: "tf.ReciprocalGrad"
// CHECK-NEXT: "tf.Relu6Grad"
// CHECK-NEXT: "tf.ReluGrad"
// CHECK-NEXT: "tf.RsqrtGrad"
// CHECK-NEXT: "tf.SeluGrad"
// CHECK-NEXT: "tf.SigmoidGrad"
// CHECK-NEXT: "tf.SoftplusGrad"
// CHECK-NEXT: "tf.SoftsignGrad"
// CHECK-NEXT: "tf.SqrtGrad"
// CHECK-NEXT: "tf.TanhGrad"
func.func @derivatives_of_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.EluGrad"(%x, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %1 = "tf.ReciprocalGrad"(%0, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %2 = "tf.Relu6Grad"(%1, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %3 = "tf.ReluGrad"(%2, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %4 = "tf.RsqrtGrad"(%3, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %5 = "tf.SeluGrad"(%4, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %6 = "tf.SigmoidGrad"(%5, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %7 = "tf.SoftplusGrad"(%6, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %8 = "tf.SoftsignGrad"(%7, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %9 = "tf.SqrtGrad"(%8, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %10 = "tf.TanhGrad"(%9, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %10 : tensor<*xf32>
}

// CHECK-LABEL: func.func @formulas_of_unknown_rank(
// CHECK-NEXT: "tf.Inv"
// CHECK-NEXT: "tf.Reciprocal"
// CHECK-NEXT: "tf.OnesLike"
// CHECK-NEXT: "tf.DivNoNan"
// CHECK-NEXT: "tf.FloorDiv"
// CHECK-NEXT: "tf.MulNoNan"
// CHECK-NEXT: "tf.SquaredDifference"
// CHECK-NEXT: "tf.TruncateDiv"
// CHECK-NEXT: "tf.Xdivy"
// CHECK-NEXT: "tf.Xlog1py"
// CHECK-NEXT: "tf.Xlogy"
// CHECK-NEXT: "tf.ClipByValue"
func.func @formulas_of_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Inv"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  %1 = "tf.Reciprocal"(%0) : (tensor<*xf32>) -> tensor<*xf32>
  %2 = "tf.OnesLike"(%1) : (tensor<*xf32>) -> tensor<*xf32>
  %3 = "tf.DivNoNan"(%2, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %4 = "tf.FloorDiv"(%3, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %5 = "tf.MulNoNan"(%4, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %6 = "tf.SquaredDifference"(%5, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %7 = "tf.TruncateDiv"(%6, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %8 = "tf.Xdivy"(%7, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %9 = "tf.Xlog1py"(%8, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %10 = "tf.Xlogy"(%9, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %11 = "tf.ClipByValue"(%10, %x, %x) : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %11 : tensor<*xf32>
}

// CHECK-LABEL: func.func @shifts_of_unknown_rank(
// CHECK-NEXT: "tf.LeftShift"
// CHECK-NEXT: "tf.RightShift"
func.func @shifts_of_unknown_rank(%x: tensor<*xi32>) -> tensor<*xi32> {
  %0 = "tf.LeftShift"(%x, %x) : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>
  %1 = "tf.RightShift"(%0, %x) : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>
  return %1 : tensor<*xi32>
}

// CHECK-LABEL: func.func @angle_of_unknown_rank(
// CHECK-NEXT: "tf.Angle"
// CHECK-NEXT: "tf.IsInf"
func.func @angle_of_unknown_rank(%z: tensor<*xcomplex<f32>>) -> tensor<*xi1> {
  %0 = "tf.Angle"(%z) : (tensor<*xcomplex<f32>>) -> tensor<*xf32>
  %1 = "tf.IsInf"(%0) : (tensor<*xf32>) -> tensor<*xi1>
  return %1 : tensor<*xi1>
}

// Whether it is a scalar decides what ToBool asks.
// CHECK-LABEL: func.func @truth_of_unknown_rank(
// CHECK-NEXT: "tf.ToBool"
func.func @truth_of_unknown_rank(%x: tensor<*xf32>) -> tensor<i1> {
  %0 = "tf.ToBool"(%x) : (tensor<*xf32>) -> tensor<i1>
  return %0 : tensor<i1>
}

// CHECK-LABEL: func.func @truth_of_string(
// CHECK-NEXT: "tf.ToBool"
func.func @truth_of_string(%x: tensor<!tf_type.string>) -> tensor<i1> {
  %0 = "tf.ToBool"(%x) : (tensor<!tf_type.string>) -> tensor<i1>
  return %0 : tensor<i1>
}

// CHECK-LABEL: func.func @string_constant(
// CHECK-NEXT: "tf.Const"
func.func @string_constant() -> tensor<!tf_type.string> {
  %0 = "tf.Const"() <{value = dense<"a"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
  return %0 : tensor<!tf_type.string>
}

// CHECK-LABEL: func.func @strings_on_diagonal(
// CHECK-NEXT: "tf.MatrixSetDiag"
func.func @strings_on_diagonal(%x: tensor<2x2x!tf_type.string>, %y: tensor<2x!tf_type.string>) -> tensor<2x2x!tf_type.string> {
  %0 = "tf.MatrixSetDiag"(%x, %y) : (tensor<2x2x!tf_type.string>, tensor<2x!tf_type.string>) -> tensor<2x2x!tf_type.string>
  return %0 : tensor<2x2x!tf_type.string>
}

// A variant from outside may hold anything.
// CHECK-LABEL: func.func @variants(
// CHECK-NEXT: "tf.ZerosLike"
// CHECK-NEXT: "tf.AddN"
func.func @variants(%x: tensor<!tf_type.variant>) -> tensor<!tf_type.variant> {
  %0 = "tf.ZerosLike"(%x) : (tensor<!tf_type.variant>) -> tensor<!tf_type.variant>
  %1 = "tf.AddN"(%0, %x) : (tensor<!tf_type.variant>, tensor<!tf_type.variant>) -> tensor<!tf_type.variant>
  return %1 : tensor<!tf_type.variant>
}

// CHECK-LABEL: func.func @loop_over_variant(
// CHECK-NEXT: "tf.WhileRegion"
func.func @loop_over_variant(%go: tensor<i1>, %x: tensor<!tf_type.variant>) -> tensor<!tf_type.variant> {
  %0 = "tf.WhileRegion"(%x) <{is_stateless = true}> ({
  ^bb0(%y: tensor<!tf_type.variant>):
    "tf.Yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%y: tensor<!tf_type.variant>):
    %1 = "tf.ZerosLike"(%y) : (tensor<!tf_type.variant>) -> tensor<!tf_type.variant>
    "tf.Yield"(%1) : (tensor<!tf_type.variant>) -> ()
  }) : (tensor<!tf_type.variant>) -> tensor<!tf_type.variant>
  return %0 : tensor<!tf_type.variant>
}

// CHECK-LABEL: func.func @matrix_diag(
// CHECK: "tf.MatrixDiag"
func.func @matrix_diag(%x0: tensor<?xf32>) -> tensor<?x?xf32> {
  %0 = "tf.MatrixDiag"(%x0) : (tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @matrix_diag_part(
// CHECK: "tf.MatrixDiagPart"
func.func @matrix_diag_part(%x0: tensor<?x?xf32>) -> tensor<?xf32> {
  %0 = "tf.MatrixDiagPart"(%x0) : (tensor<?x?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @cross(
// CHECK: "tf.Cross"
func.func @cross(%x0: tensor<*xf32>, %x1: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Cross"(%x0, %x1) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @max_pool_v2(
// CHECK: "tf.MaxPoolV2"
func.func @max_pool_v2(%x0: tensor<1x4x5x2xf32>, %x1: tensor<4xi32>, %x2: tensor<4xi32>) -> tensor<?x?x?x?xf32> {
  %0 = "tf.MaxPoolV2"(%x0, %x1, %x2) <{padding = "VALID"}> : (tensor<1x4x5x2xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}

// CHECK-LABEL: func.func @extract_image_patches(
// CHECK: "tf.ExtractImagePatches"
func.func @extract_image_patches(%x0: tensor<1x?x5x2xf32>) -> tensor<1x?x3x8xf32> {
  %0 = "tf.ExtractImagePatches"(%x0) <{ksizes = [1, 2, 2, 1], strides = [1, 2, 1, 1], rates = [1, 1, 2, 1], padding = "VALID"}> : (tensor<1x?x5x2xf32>) -> tensor<1x?x3x8xf32>
  return %0 : tensor<1x?x3x8xf32>
}

// CHECK-LABEL: func.func @resize_bicubic(
// CHECK: "tf.ResizeBicubic"
func.func @resize_bicubic(%x0: tensor<1x3x4x2xf32>, %x1: tensor<2xi32>) -> tensor<1x?x?x2xf32> {
  %0 = "tf.ResizeBicubic"(%x0, %x1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x?x?x2xf32>
  return %0 : tensor<1x?x?x2xf32>
}

// CHECK-LABEL: func.func @resize_nearest_neighbor_grad(
// CHECK: "tf.ResizeNearestNeighborGrad"
func.func @resize_nearest_neighbor_grad(%x0: tensor<1x3x4x2xf32>, %x1: tensor<2xi32>) -> tensor<1x?x?x2xf32> {
  %0 = "tf.ResizeNearestNeighborGrad"(%x0, %x1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x?x?x2xf32>
  return %0 : tensor<1x?x?x2xf32>
}

// CHECK-LABEL: func.func @mirror_pad_grad(
// CHECK: "tf.MirrorPadGrad"
func.func @mirror_pad_grad(%x0: tensor<6xf32>, %x1: tensor<1x2xi32>) -> tensor<?xf32> {
  %0 = "tf.MirrorPadGrad"(%x0, %x1) <{mode = "REFLECT"}> : (tensor<6xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @upper_bound(
// CHECK: "tf.UpperBound"
func.func @upper_bound(%x0: tensor<2x?xf32>, %x1: tensor<2x5xf32>) -> tensor<2x5xi32> {
  %0 = "tf.UpperBound"(%x0, %x1) : (tensor<2x?xf32>, tensor<2x5xf32>) -> tensor<2x5xi32>
  return %0 : tensor<2x5xi32>
}

// CHECK-LABEL: func.func @bucketize(
// CHECK: "tf.Bucketize"
func.func @bucketize(%x0: tensor<*xf32>) -> tensor<*xi32> {
  %0 = "tf.Bucketize"(%x0) <{boundaries = [1.0 : f32]}> : (tensor<*xf32>) -> tensor<*xi32>
  return %0 : tensor<*xi32>
}

// CHECK-LABEL: func.func @in_top_kv2(
// CHECK: "tf.InTopKV2"
func.func @in_top_kv2(%x0: tensor<3x?xf32>, %x1: tensor<3xi32>, %x2: tensor<i32>) -> tensor<3xi1> {
  %0 = "tf.InTopKV2"(%x0, %x1, %x2) : (tensor<3x?xf32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func.func @dense_bincount(
// CHECK: "tf.DenseBincount"
func.func @dense_bincount(%x0: tensor<5xi32>, %x1: tensor<i32>, %x2: tensor<5xf32>) -> tensor<?xf32> {
  %0 = "tf.DenseBincount"(%x0, %x1, %x2) : (tensor<5xi32>, tensor<i32>, tensor<5xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @bitcast(
// CHECK: "tf.Bitcast"
func.func @bitcast(%x0: tensor<3xi8>) -> tensor<3x!tf_type.qint8> {
  %0 = "tf.Bitcast"(%x0) : (tensor<3xi8>) -> tensor<3x!tf_type.qint8>
  return %0 : tensor<3x!tf_type.qint8>
}

// CHECK-LABEL: func.func @fake_quant_with_min_max_args(
// CHECK: "tf.FakeQuantWithMinMaxArgs"
func.func @fake_quant_with_min_max_args(%x0: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x0) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
