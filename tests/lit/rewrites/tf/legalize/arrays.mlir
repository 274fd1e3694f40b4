// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @negative_permutation(
// CHECK: permutation = dense<[1, 2, 0]>
func.func @negative_permutation(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[-2, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %k0) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

// CHECK-LABEL: func.func @conjugate_transpose(
// CHECK: mhlo.complex
// CHECK: permutation = dense<[2, 0, 1]>
func.func @conjugate_transpose(%x: tensor<3x3x3xcomplex<f32>>) -> tensor<3x3x3xcomplex<f32>> {
  %k0 = "tf.Const"() <{value = dense<[2, 0, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.ConjugateTranspose"(%x, %k0) : (tensor<3x3x3xcomplex<f32>>, tensor<3xi32>) -> tensor<3x3x3xcomplex<f32>>
  return %0 : tensor<3x3x3xcomplex<f32>>
}

// CHECK-LABEL: func.func @reshape(
// CHECK: mhlo.reshape %arg0 {{.*}} -> tensor<6x4xf32>
func.func @reshape(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %k0 = "tf.Const"() <{value = dense<[-1, 4]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Reshape"(%x, %k0) : (tensor<2x3x4xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  return %0 : tensor<6x4xf32>
}

// CHECK-LABEL: func.func @expand_dims(
// CHECK: mhlo.reshape %arg0 {{.*}} -> tensor<2x1x3xf32>
func.func @expand_dims(%x: tensor<2x3xf32>) -> tensor<2x1x3xf32> {
  %k0 = "tf.Const"() <{value = dense<-2> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ExpandDims"(%x, %k0) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2x1x3xf32>
  return %0 : tensor<2x1x3xf32>
}

// CHECK-LABEL: func.func @squeeze(
// CHECK: mhlo.reshape %arg0 {{.*}} -> tensor<1x3xf32>
func.func @squeeze(%x: tensor<1x3x1xf32>) -> tensor<1x3xf32> {
  %0 = "tf.Squeeze"(%x) <{squeeze_dims = [-1]}> : (tensor<1x3x1xf32>) -> tensor<1x3xf32>
  return %0 : tensor<1x3xf32>
}

// CHECK-LABEL: func.func @broadcast_to(
// CHECK: broadcast_dimensions = dense<[1, 2]>
func.func @broadcast_to(%x: tensor<3x1xf32>) -> tensor<2x3x4xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 3, 4]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.BroadcastTo"(%x, %k0) : (tensor<3x1xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @tile(
// CHECK: broadcast_dimensions = dense<[1, 2, 3]> {{.*}} -> tensor<4x2x5x3xf32>
// CHECK: mhlo.reshape
func.func @tile(%x: tensor<2x1x3xf32>) -> tensor<8x5x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[4, 5, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Tile"(%x, %k0) : (tensor<2x1x3xf32>, tensor<3xi32>) -> tensor<8x5x3xf32>
  return %0 : tensor<8x5x3xf32>
}

// CHECK-LABEL: func.func @reverse(
// CHECK: "mhlo.reverse"(%arg0) <{dimensions = dense<[0, 2]>
func.func @reverse(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %k0 = "tf.Const"() <{value = dense<[-1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ReverseV2"(%x, %k0) : (tensor<2x3x4xf32>, tensor<2xi32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @roll(
// CHECK: start_indices = dense<3>
// CHECK: limit_indices = dense<3>
// CHECK: mhlo.concatenate
func.func @roll(%x: tensor<5xf32>) -> tensor<5xf32> {
  %k0 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Roll"(%x, %k0, %k1) : (tensor<5xf32>, tensor<i32>, tensor<i32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: func.func @roll_by_a_value(
// CHECK: "mhlo.concatenate"(%arg0, %arg0)
// CHECK: mhlo.dynamic_slice
func.func @roll_by_a_value(%x: tensor<5xf32>, %y: tensor<i32>) -> tensor<5xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Roll"(%x, %y, %k0) : (tensor<5xf32>, tensor<i32>, tensor<i32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: func.func @pad(
// CHECK: %[[FILL:.*]] = {{.*}}mhlo.optimization_barrier{{.*}}xhlo.stop_gradient
// CHECK: "mhlo.pad"(%arg0, %[[FILL]]) <{edge_padding_high = dense<[0, 3]> {{.*}} edge_padding_low = dense<[1, 2]>
func.func @pad(%x: tensor<2x3xf32>, %y: tensor<f32>) -> tensor<3x8xf32> {
  %k0 = "tf.Const"() <{value = dense<[[1, 0], [2, 3]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %0 = "tf.PadV2"(%x, %k0, %y) : (tensor<2x3xf32>, tensor<2x2xi32>, tensor<f32>) -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}

// CHECK-LABEL: func.func @reflect(
// CHECK: limit_indices = dense<3> {{.*}} start_indices = dense<1>
// CHECK: mhlo.reverse
// CHECK: mhlo.concatenate
func.func @reflect(%x: tensor<4xf32>) -> tensor<6xf32> {
  %k0 = "tf.Const"() <{value = dense<[[2, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = "tf.MirrorPad"(%x, %k0) <{mode = "REFLECT"}> : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// CHECK-LABEL: func.func @pack(
// CHECK: -> tensor<2x1x3xf32>
// CHECK: "mhlo.concatenate"(%0, %1) <{dimension = 1
func.func @pack(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2x2x3xf32> {
  %0 = "tf.Pack"(%x, %y) <{axis = -2}> : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2x3xf32>
  return %0 : tensor<2x2x3xf32>
}

// CHECK-LABEL: func.func @unpack(
// CHECK: start_indices = dense<0>
// CHECK: start_indices = dense<[0, 1]>
func.func @unpack(%x: tensor<3x2xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0:2 = "tf.Unpack"(%x) <{axis = 1}> : (tensor<3x2xf32>) -> (tensor<3xf32>, tensor<3xf32>)
  return %0#0, %0#1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: func.func @concat(
// CHECK: "mhlo.concatenate"(%arg0, %arg1) <{dimension = 1
func.func @concat(%x: tensor<2x3xf32>, %y: tensor<2x1xf32>) -> tensor<2x4xf32> {
  %k0 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ConcatV2"(%x, %y, %k0) : (tensor<2x3xf32>, tensor<2x1xf32>, tensor<i32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: func.func @split(
// CHECK: start_indices = dense<0>
// CHECK: start_indices = dense<1>
// CHECK: start_indices = dense<4>
func.func @split(%x: tensor<6xf32>) -> (tensor<1xf32>, tensor<3xf32>, tensor<2xf32>) {
  %k0 = "tf.Const"() <{value = dense<[1, -1, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %k1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0:3 = "tf.SplitV"(%x, %k0, %k1) : (tensor<6xf32>, tensor<3xi32>, tensor<i32>) -> (tensor<1xf32>, tensor<3xf32>, tensor<2xf32>)
  return %0#0, %0#1, %0#2 : tensor<1xf32>, tensor<3xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @slice(
// CHECK: limit_indices = dense<[3, 5]> {{.*}} start_indices = dense<[1, 2]>
func.func @slice(%x: tensor<4x5xf32>) -> tensor<2x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k1 = "tf.Const"() <{value = dense<[2, -1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Slice"(%x, %k0, %k1) : (tensor<4x5xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @slice_at_a_value(
// CHECK: mhlo.dynamic_slice
func.func @slice_at_a_value(%x: tensor<4x5xf32>, %y: tensor<2xi32>) -> tensor<2x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Slice"(%x, %y, %k0) : (tensor<4x5xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// x[-1, None, ..., :0:-2]
// CHECK-LABEL: func.func @every_mask(
// CHECK: start_indices = dense<[2, 0, 1]> {{.*}} strides = dense<[1, 1, 2]>
// CHECK: "mhlo.reverse"(%0) <{dimensions = dense<2>
func.func @every_mask(%x: tensor<3x4x6xf32>) -> tensor<1x4x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[-1, 0, 0, 0]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %k1 = "tf.Const"() <{value = dense<[0, 0, 0, 0]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %k2 = "tf.Const"() <{value = dense<[1, 1, 1, -2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.StridedSlice"(%x, %k0, %k1, %k2) <{begin_mask = 8, ellipsis_mask = 4, new_axis_mask = 2, shrink_axis_mask = 1}> : (tensor<3x4x6xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x4x3xf32>
  return %0 : tensor<1x4x3xf32>
}

// CHECK-LABEL: func.func @row_at_a_value(
// CHECK: mhlo.select
// CHECK: mhlo.dynamic_slice
func.func @row_at_a_value(%x: tensor<4x5xf32>, %y: tensor<1xi32>, %z: tensor<1xi32>) -> tensor<5xf32> {
  %k0 = "tf.Const"() <{value = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.StridedSlice"(%x, %y, %z, %k0) <{shrink_axis_mask = 1}> : (tensor<4x5xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: func.func @slice_gradient(
// CHECK: edge_padding_high = dense<1> {{.*}} edge_padding_low = dense<1> {{.*}} interior_padding = dense<1>
func.func @slice_gradient(%x: tensor<3xf32>) -> tensor<7xf32> {
  %k0 = "tf.Const"() <{value = dense<[7]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k1 = "tf.Const"() <{value = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k2 = "tf.Const"() <{value = dense<[6]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k3 = "tf.Const"() <{value = dense<[2]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.StridedSliceGrad"(%k0, %k1, %k2, %k3, %x) : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<3xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

// CHECK-LABEL: func.func @space_to_batch(
// CHECK: mhlo.pad
// CHECK: permutation = dense<[2, 4, 0, 1, 3, 5]>
func.func @space_to_batch(%x: tensor<1x3x6x2xf32>) -> tensor<6x2x2x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k1 = "tf.Const"() <{value = dense<[[1, 0], [0, 0]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %0 = "tf.SpaceToBatchND"(%x, %k0, %k1) : (tensor<1x3x6x2xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<6x2x2x2xf32>
  return %0 : tensor<6x2x2x2xf32>
}

// CHECK-LABEL: func.func @batch_to_space(
// CHECK: permutation = dense<[2, 3, 0, 4, 1, 5]>
// CHECK: start_indices = dense<[0, 1, 0, 0]>
func.func @batch_to_space(%x: tensor<6x2x2x2xf32>) -> tensor<1x3x6x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k1 = "tf.Const"() <{value = dense<[[1, 0], [0, 0]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %0 = "tf.BatchToSpaceND"(%x, %k0, %k1) : (tensor<6x2x2x2xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x3x6x2xf32>
  return %0 : tensor<1x3x6x2xf32>
}

// CHECK-LABEL: func.func @space_to_depth(
// CHECK: permutation = dense<[0, 3, 5, 1, 2, 4]>
func.func @space_to_depth(%x: tensor<1x3x4x6xf32>) -> tensor<1x12x2x3xf32> {
  %0 = "tf.SpaceToDepth"(%x) <{block_size = 2, data_format = "NCHW"}> : (tensor<1x3x4x6xf32>) -> tensor<1x12x2x3xf32>
  return %0 : tensor<1x12x2x3xf32>
}

// CHECK-LABEL: func.func @known_shape(
// CHECK: mhlo.constant dense<[2, 3]> : tensor<2xi64>
func.func @known_shape(%x: tensor<2x3xf32>) -> tensor<2xi64> {
  %0 = "tf.Shape"(%x) : (tensor<2x3xf32>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: func.func @known_rank(
// CHECK: mhlo.constant dense<2>
func.func @known_rank(%x: tensor<?x3xf32>) -> tensor<i32> {
  %0 = "tf.Rank"(%x) : (tensor<?x3xf32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: func.func @several_shapes(
// CHECK: dense<[2, 3]>
// CHECK: dense<4>
func.func @several_shapes(%x: tensor<2x3xf32>, %y: tensor<4xf32>) -> (tensor<2xi32>, tensor<1xi32>) {
  %0:2 = "tf.ShapeN"(%x, %y) : (tensor<2x3xf32>, tensor<4xf32>) -> (tensor<2xi32>, tensor<1xi32>)
  return %0#0, %0#1 : tensor<2xi32>, tensor<1xi32>
}

// CHECK-LABEL: func.func @unknown_shape(
// CHECK: mhlo.get_dimension_size
// CHECK: mhlo.concatenate
func.func @unknown_shape(%x: tensor<?x3xf32>) -> tensor<2xi32> {
  %0 = "tf.Shape"(%x) : (tensor<?x3xf32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func.func @unknown_size(
// CHECK: mhlo.get_dimension_size
// CHECK: mhlo.multiply
func.func @unknown_size(%x: tensor<?x3xf32>) -> tensor<i32> {
  %0 = "tf.Size"(%x) : (tensor<?x3xf32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: func.func @fill(
// CHECK: "mhlo.broadcast_in_dim"(%arg0)
func.func @fill(%x: tensor<f32>) -> tensor<2x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Fill"(%k0, %x) : (tensor<2xi32>, tensor<f32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @range(
// CHECK: mhlo.iota
// CHECK: mhlo.multiply
// CHECK: mhlo.add
func.func @range() -> tensor<4xf32> {
  %k0 = "tf.Const"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %k1 = "tf.Const"() <{value = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
  %k2 = "tf.Const"() <{value = dense<0.25> : tensor<f32>}> : () -> tensor<f32>
  %0 = "tf.Range"(%k0, %k1, %k2) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @broadcast_args(
// CHECK: dense<[2, 4, 3]>
func.func @broadcast_args() -> tensor<3xi32> {
  %k0 = "tf.Const"() <{value = dense<[2, 1, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %k1 = "tf.Const"() <{value = dense<[4, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.BroadcastArgs"(%k0, %k1) : (tensor<3xi32>, tensor<2xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: func.func @broadcast_gradient_args(
// CHECK: dense<1>
// CHECK: dense<[0, 2]>
func.func @broadcast_gradient_args() -> (tensor<1xi32>, tensor<2xi32>) {
  %k0 = "tf.Const"() <{value = dense<[2, 1, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %k1 = "tf.Const"() <{value = dense<[4, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0:2 = "tf.BroadcastGradientArgs"(%k0, %k1) : (tensor<3xi32>, tensor<2xi32>) -> (tensor<1xi32>, tensor<2xi32>)
  return %0#0, %0#1 : tensor<1xi32>, tensor<2xi32>
}

// CHECK-LABEL: func.func @concat_offset(
// CHECK: dense<[0, 3]>
func.func @concat_offset() -> (tensor<2xi32>, tensor<2xi32>) {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k2 = "tf.Const"() <{value = dense<[2, 4]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0:2 = "tf.ConcatOffset"(%k0, %k1, %k2) : (tensor<i32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>)
  return %0#0, %0#1 : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: func.func @gather(
// CHECK: offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0]
func.func @gather(%x: tensor<2x5x3xf32>, %y: tensor<2x4xi32>) -> tensor<2x4x3xf32> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.GatherV2"(%x, %y, %k0) <{batch_dims = 1}> : (tensor<2x5x3xf32>, tensor<2x4xi32>, tensor<i32>) -> tensor<2x4x3xf32>
  return %0 : tensor<2x4x3xf32>
}

// CHECK-LABEL: func.func @gather_of_even_steps(
// CHECK-NOT: mhlo.gather
// CHECK: strides = dense<[1, 2]>
func.func @gather_of_even_steps(%x: tensor<2x7xf32>) -> tensor<2x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[1, 3, 5]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %k1 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.GatherV2"(%x, %k0, %k1) : (tensor<2x7xf32>, tensor<3xi32>, tensor<i32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @gather_nd(
// CHECK: start_index_map = [0, 1]
// CHECK: mhlo.select
func.func @gather_nd(%x: tensor<4x5x3xf32>, %y: tensor<6x2xi32>) -> tensor<6x3xf32> {
  %0 = "tf.GatherNd"(%x, %y) <{bad_indices_policy = "IGNORE"}> : (tensor<4x5x3xf32>, tensor<6x2xi32>) -> tensor<6x3xf32>
  return %0 : tensor<6x3xf32>
}

// CHECK-LABEL: func.func @scatter_max(
// CHECK: %[[UPDATES:.*]] = mhlo.select
// CHECK: "mhlo.scatter"(%arg0, %arg1, %[[UPDATES]])
// CHECK: mhlo.maximum
func.func @scatter_max(%x: tensor<4x3xf32>, %y: tensor<5x1xi32>, %z: tensor<5x3xf32>) -> tensor<4x3xf32> {
  %0 = "tf.TensorScatterMax"(%x, %y, %z) : (tensor<4x3xf32>, tensor<5x1xi32>, tensor<5x3xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: func.func @scatter_nd(
// CHECK: mhlo.scatter
// CHECK: mhlo.add
func.func @scatter_nd(%x: tensor<5x2xi32>, %y: tensor<5xf32>) -> tensor<4x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[4, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ScatterNd"(%x, %y, %k0) : (tensor<5x2xi32>, tensor<5xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: func.func @segment_min(
// CHECK: dense<3.40282347E+38>
// CHECK: mhlo.scatter
// CHECK: mhlo.minimum
func.func @segment_min(%x: tensor<5x3xf32>, %y: tensor<5xi32>) -> tensor<4x3xf32> {
  %k0 = "tf.Const"() <{value = dense<4> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.UnsortedSegmentMin"(%x, %y, %k0) : (tensor<5x3xf32>, tensor<5xi32>, tensor<i32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: func.func @stitch(
// CHECK: mhlo.scatter
// CHECK: mhlo.scatter
func.func @stitch(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<3x3xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k1 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.DynamicStitch"(%k0, %k1, %x, %y) : (tensor<2xi32>, tensor<i32>, tensor<2x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: func.func @invert_permutation(
// CHECK: dense<[2, 0, 1]>
func.func @invert_permutation() -> tensor<3xi32> {
  %k0 = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.InvertPermutation"(%k0) : (tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: func.func @one_hot(
// CHECK: broadcast_dimensions = dense<[0, 2]>
// CHECK: mhlo.compare EQ
// CHECK: mhlo.select
func.func @one_hot(%x: tensor<2x3xi32>, %y: tensor<f32>, %z: tensor<f32>) -> tensor<2x4x3xf32> {
  %k0 = "tf.Const"() <{value = dense<4> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.OneHot"(%x, %k0, %y, %z) <{axis = 1}> : (tensor<2x3xi32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<2x4x3xf32>
  return %0 : tensor<2x4x3xf32>
}

// CHECK-LABEL: func.func @reverse_sequence(
// CHECK-NOT: transpose
// CHECK: offset_dims = [1], collapsed_slice_dims = [0], operand_batching_dims = [2]
func.func @reverse_sequence(%x: tensor<4x2x3xf32>, %y: tensor<3xi32>) -> tensor<4x2x3xf32> {
  %0 = "tf.ReverseSequence"(%x, %y) <{batch_dim = 2, seq_dim = 0}> : (tensor<4x2x3xf32>, tensor<3xi32>) -> tensor<4x2x3xf32>
  return %0 : tensor<4x2x3xf32>
}

// CHECK-LABEL: func.func @where(
// CHECK: dense<{{.}}[1], [2]]>
func.func @where() -> tensor<?x1xi64> {
  %k0 = "tf.Const"() <{value = dense<[false, true, true]> : tensor<3xi1>}> : () -> tensor<3xi1>
  %0 = "tf.Where"(%k0) : (tensor<3xi1>) -> tensor<?x1xi64>
  return %0 : tensor<?x1xi64>
}

// CHECK-LABEL: func.func @mirror_pad_gradient(
// CHECK: mhlo.reverse
// CHECK: mhlo.add
func.func @mirror_pad_gradient(%x0: tensor<6xf32>) -> tensor<3xf32> {
  %k1 = "tf.Const"() <{value = dense<[[2, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = "tf.MirrorPadGrad"(%x0, %k1) <{mode = "REFLECT"}> : (tensor<6xf32>, tensor<1x2xi32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @uninitialised(
// CHECK: dense<0.000000e+00> : tensor<2x3xf32>
func.func @uninitialised() -> tensor<2x3xf32> {
  %x0 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Empty"(%x0) : (tensor<2xi32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @uninitialised_of_unknown_shape(
// CHECK: mhlo.dynamic_broadcast_in_dim
func.func @uninitialised_of_unknown_shape(%x0: tensor<2xi32>) -> tensor<?x?xf32> {
  %0 = "tf.Empty"(%x0) : (tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @update_slice(
// CHECK: mhlo.dynamic_update_slice
func.func @update_slice(%x: tensor<4x6xf32>, %y: tensor<2x3xf32>, %at: tensor<2xi32>) -> tensor<4x6xf32> {
  %0 = "tf.XlaDynamicUpdateSlice"(%x, %y, %at) : (tensor<4x6xf32>, tensor<2x3xf32>, tensor<2xi32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: func.func @update_slice_of_unknown_rank(
// CHECK: tf.XlaDynamicUpdateSlice
func.func @update_slice_of_unknown_rank(%x: tensor<*xf32>, %y: tensor<2x3xf32>, %at: tensor<2xi32>) -> tensor<*xf32> {
  %0 = "tf.XlaDynamicUpdateSlice"(%x, %y, %at) : (tensor<*xf32>, tensor<2x3xf32>, tensor<2xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
