// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @element_kind(%x: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @below {{expects float elements, but got tensor<2xi32>}}
  %0 = "tf.Floor"(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

func.func @mixed_elements(%x: tensor<2xf32>, %y: tensor<2xf64>) -> tensor<2xf32> {
  // expected-error @below {{expects one element type, but got [tensor<2xf32>, tensor<2xf64>]}}
  %0 = "tf.AddV2"(%x, %y) : (tensor<2xf32>, tensor<2xf64>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @broadcast(%x: tensor<2x3xf32>, %y: tensor<2xf32>) -> tensor<2x3xf32> {
  // expected-error @below {{cannot broadcast shapes [2, 3] and [2]}}
  %0 = "tf.Sub"(%x, %y) : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

func.func @result_element(%x: tensor<*xf32>, %y: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{expects result type tensor<*xi1>, but has tensor<*xf32>}}
  %0 = "tf.Less"(%x, %y) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @select_rows(%x: tensor<3xi1>, %y: tensor<2x3xf32>, %z: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // expected-error @below {{cannot select from tensor<2x3xf32> by tensor<3xi1>}}
  %0 = "tf.Select"(%x, %y, %z) : (tensor<3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

func.func @no_operands() -> tensor<2xf32> {
  // expected-error @below {{expects at least one operand}}
  %0 = "tf.AddN"() : () -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @float_axis(%x: tensor<*xf32>, %y: tensor<f32>) -> tensor<*xf32> {
  // expected-error @below {{expects integers for 'reduction_indices', but got tensor<f32>}}
  %0 = "tf.Sum"(%x, %y) : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @matrix_of_axes(%x: tensor<2xf32>, %y: tensor<1x1xi32>) -> tensor<*xf32> {
  // expected-error @below {{expects rank 0 or 1 for 'reduction_indices', but got tensor<1x1xi32>}}
  %0 = "tf.Sum"(%x, %y) : (tensor<2xf32>, tensor<1x1xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @axis_range(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %k0 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{axes [2] must be in the range [-2, 2)}}
  %0 = "tf.Max"(%x, %k0) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @permutation(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %k0 = "tf.Const"() <{value = dense<[0, -2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @below {{[0, -2] is not a permutation}}
  %0 = "tf.Transpose"(%x, %k0) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

func.func @reshape(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[4, -1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @below {{cannot reshape 6 elements to [4, -1]}}
  %0 = "tf.Reshape"(%x, %k0) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @squeeze(%x: tensor<2x1xf32>) -> tensor<1xf32> {
  // expected-error @below {{cannot squeeze axes [0] of shape [2, 1]}}
  %0 = "tf.Squeeze"(%x) <{squeeze_dims = [0]}> : (tensor<2x1xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

func.func @broadcast_to(%x: tensor<2x3xf32>) -> tensor<3xf32> {
  %k0 = "tf.Const"() <{value = dense<[3]> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{cannot broadcast tensor<2x3xf32> to [3]}}
  %0 = "tf.BroadcastTo"(%x, %k0) : (tensor<2x3xf32>, tensor<1xi32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @fill(%x: tensor<f32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, -1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @below {{sizes [2, -1] must not be negative}}
  %0 = "tf.Fill"(%k0, %x) : (tensor<2xi32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @range() -> tensor<?xi32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %k1 = "tf.Const"() <{value = dense<5> : tensor<i32>}> : () -> tensor<i32>
  %k2 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{cannot go from 0 to 5 in steps of -1}}
  %0 = "tf.Range"(%k0, %k1, %k2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -----

func.func @pad(%x: tensor<2xf32>) -> tensor<2xf32> {
  %k0 = "tf.Const"() <{value = dense<[[1, -1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @below {{paddings [[1, -1]] must not be negative}}
  %0 = "tf.Pad"(%x, %k0) : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @reflect(%x: tensor<2xf32>) -> tensor<4xf32> {
  %k0 = "tf.Const"() <{value = dense<[[2, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @below {{cannot mirror shape [2] by [[2, 0]] in mode REFLECT}}
  %0 = "tf.MirrorPad"(%x, %k0) <{mode = "REFLECT"}> : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @concat(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{cannot join [tensor<2x3xf32>, tensor<2x4xf32>] along axis 0}}
  %0 = "tf.ConcatV2"(%x, %y, %k0) : (tensor<2x3xf32>, tensor<2x4xf32>, tensor<i32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @split(%x: tensor<5xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{cannot split 5 into 2 equal parts}}
  %0:2 = "tf.Split"(%k0, %x) : (tensor<i32>, tensor<5xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// -----

func.func @split_sizes(%x: tensor<5xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %k0 = "tf.Const"() <{value = dense<[2, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{cannot split 5 into parts of [2, 2]}}
  %0:2 = "tf.SplitV"(%x, %k0, %k1) : (tensor<5xf32>, tensor<2xi32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// -----

func.func @unpack(%x: tensor<3x2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  // expected-error @below {{cannot unpack axis 0 of tensor<3x2xf32> into 2 results}}
  %0:2 = "tf.Unpack"(%x) : (tensor<3x2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %0#0, %0#1 : tensor<2xf32>, tensor<2xf32>
}

// -----

func.func @slice(%x: tensor<4xf32>) -> tensor<3xf32> {
  %k0 = "tf.Const"() <{value = dense<[2]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k1 = "tf.Const"() <{value = dense<[3]> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{cannot take sizes [3] at [2] from shape [4]}}
  %0 = "tf.Slice"(%x, %k0, %k1) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @zero_stride(%x: tensor<4xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k1 = "tf.Const"() <{value = dense<[4]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k2 = "tf.Const"() <{value = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{strides [0] must not be zero}}
  %0 = "tf.StridedSlice"(%x, %k0, %k1, %k2) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @two_ellipses(%x: tensor<4xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[0, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k1 = "tf.Const"() <{value = dense<[0, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %k2 = "tf.Const"() <{value = dense<[1, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @below {{ellipsis_mask 3 has several bits}}
  %0 = "tf.StridedSlice"(%x, %k0, %k1, %k2) <{ellipsis_mask = 3}> : (tensor<4xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @index(%x: tensor<4xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[4]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k1 = "tf.Const"() <{value = dense<[5]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %k2 = "tf.Const"() <{value = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{index 4 is outside an axis of 4}}
  %0 = "tf.StridedSlice"(%x, %k0, %k1, %k2) <{shrink_axis_mask = 1}> : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @blocks(%x: tensor<1x3x4x1xf32>) -> tensor<*xf32> {
  // expected-error @below {{size 3 is not a multiple of 2}}
  %0 = "tf.SpaceToDepth"(%x) <{block_size = 2}> : (tensor<1x3x4x1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @gather_batch(%x: tensor<2x3xf32>, %y: tensor<4x1xi32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{the first 1 sizes of [2, 3] and [4, 1] must be equal}}
  %0 = "tf.GatherV2"(%x, %y, %k0) <{batch_dims = 1}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<i32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @gather_nothing(%x: tensor<0xf32>, %y: tensor<2xi32>) -> tensor<2xf32> {
  // expected-error @below {{cannot gather shape [2] from empty axes [0]}}
  %0 = "tf.Gather"(%x, %y) : (tensor<0xf32>, tensor<2xi32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @updates(%x: tensor<4x3xf32>, %y: tensor<2x1xi32>, %z: tensor<2x4xf32>) -> tensor<4x3xf32> {
  // expected-error @below {{expects updates of shape [2, 3], but got tensor<2x4xf32>}}
  %0 = "tf.TensorScatterAdd"(%x, %y, %z) : (tensor<4x3xf32>, tensor<2x1xi32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// -----

func.func @invert() -> tensor<2xi32> {
  %k0 = "tf.Const"() <{value = dense<[0, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @below {{[0, 2] is not a permutation}}
  %0 = "tf.InvertPermutation"(%k0) : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

func.func @sequence_axes(%x: tensor<2x2xf32>, %y: tensor<2xi32>) -> tensor<2x2xf32> {
  // expected-error @below {{batch_dim and seq_dim [0, 0] must not repeat an axis}}
  %0 = "tf.ReverseSequence"(%x, %y) <{seq_dim = 0}> : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

func.func @channels(%x: tensor<1x4x4x3xf32>, %y: tensor<1x1x2x2xf32>) -> tensor<*xf32> {
  // expected-error @below {{cannot convolve 3 channels with a filter of shape [1, 1, 2, 2]}}
  %0 = "tf.Conv2D"(%x, %y) <{strides = [1, 1, 1, 1], padding = "VALID"}> : (tensor<1x4x4x3xf32>, tensor<1x1x2x2xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @window(%x: tensor<1x2x4x1xf32>, %y: tensor<4x1x1x1xf32>) -> tensor<*xf32> {
  // expected-error @below {{a window of 4 does not fit an axis of 2}}
  %0 = "tf.Conv2D"(%x, %y) <{strides = [1, 1, 1, 1], padding = "VALID"}> : (tensor<1x2x4x1xf32>, tensor<4x1x1x1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @batch_stride(%x: tensor<*xf32>, %y: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{strides [2, 1, 1, 1] must be 1 for the batch and channels}}
  %0 = "tf.Conv2D"(%x, %y) <{strides = [2, 1, 1, 1], padding = "SAME"}> : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @format(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{data_format NHWC must be one of [NDHWC, NCDHW]}}
  %0 = "tf.MaxPool3D"(%x) <{ksize = [1], strides = [1, 1, 1, 1], padding = "VALID", data_format = "NHWC"}> : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @explicit(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{explicit_paddings [] must be 8 sizes for padding EXPLICIT}}
  %0 = "tf.MaxPool"(%x) <{ksize = [1, 1, 1, 1], strides = [1, 1, 1, 1], padding = "EXPLICIT"}> : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @gradient(%x: tensor<1x4x4x1xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[1, 4, 4, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  // expected-error @below {{expects a gradient of shape [1, 3, 3, 1], but got tensor<1x4x4x1xf32>}}
  %0 = "tf.AvgPoolGrad"(%k0, %x) <{ksize = [1, 2, 2, 1], strides = [1, 1, 1, 1], padding = "VALID"}> : (tensor<4xi32>, tensor<1x4x4x1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @batch_norm(%x: tensor<1x2x2x3xf32>, %y: tensor<2xf32>, %z: tensor<2xf32>, %u: tensor<0xf32>, %v: tensor<0xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  // expected-error @below {{expects a value for each of 3 channels, not tensor<2xf32>}}
  %0:5 = "tf.FusedBatchNorm"(%x, %y, %z, %u, %v) : (tensor<1x2x2x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<0xf32>, tensor<0xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return %0#0, %0#1, %0#2, %0#3, %0#4 : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

// -----

func.func @resize(%x: tensor<*xf32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<[2, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // expected-error @below {{cannot have both align_corners and half_pixel_centers}}
  %0 = "tf.ResizeBilinear"(%x, %k0) <{align_corners = true, half_pixel_centers = true}> : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @arg_max(%x: tensor<2x0xf32>) -> tensor<2xi64> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{axis 1 of tensor<2x0xf32> is empty}}
  %0 = "tf.ArgMax"(%x, %k0) : (tensor<2x0xf32>, tensor<i32>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// -----

func.func @top_k(%x: tensor<2xf32>) -> (tensor<*xf32>, tensor<*xi32>) {
  %k0 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{cannot take the top 3 along the last axis of shape [2]}}
  %0:2 = "tf.TopKV2"(%x, %k0) : (tensor<2xf32>, tensor<i32>) -> (tensor<*xf32>, tensor<*xi32>)
  return %0#0, %0#1 : tensor<*xf32>, tensor<*xi32>
}

// -----

func.func @batches(%x: tensor<1x2x2xf32>, %y: tensor<3x2x2xf32>) -> tensor<*xf32> {
  // expected-error @below {{expects equal batch sizes}}
  %0 = "tf.BatchMatMul"(%x, %y) : (tensor<1x2x2xf32>, tensor<3x2x2xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @equation(%x: tensor<2xf32>) -> tensor<*xf32> {
  // expected-error @below {{equation 'a' is malformed}}
  %0 = "tf.Einsum"(%x) <{equation = "a"}> : (tensor<2xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @label(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<*xf32> {
  // expected-error @below {{label 'a' has sizes 2 and 3}}
  %0 = "tf.Einsum"(%x, %y) <{equation = "a,a->"}> : (tensor<2xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @diagonal(%x: tensor<2x3xf32>, %y: tensor<f32>) -> tensor<*xf32> {
  %k0 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  // expected-error @below {{k [3] is outside a matrix of shape [2, 3]}}
  %0 = "tf.MatrixDiagPartV3"(%x, %k0, %y) : (tensor<2x3xf32>, tensor<i32>, tensor<f32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @square(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // expected-error @below {{expects square matrices, but got tensor<2x3xf32>}}
  %0 = "tf.Cholesky"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

func.func @lengths(%x: tensor<4x4xf32>) -> tensor<*xcomplex<f32>> {
  %k0 = "tf.Const"() <{value = dense<[4]> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{expects 2 lengths, but got [4]}}
  %0 = "tf.RFFT2D"(%x, %k0) : (tensor<4x4xf32>, tensor<1xi32>) -> tensor<*xcomplex<f32>>
  return %0 : tensor<*xcomplex<f32>>
}

// -----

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

// -----

func.func @segment_ids(%x0: tensor<3x2xf32>, %x1: tensor<2xi32>) -> tensor<?x2xf32> {
  // expected-error @below {{the shape of tensor<2xi32> must begin that of tensor<3x2xf32>}}
  %0 = "tf.SegmentSum"(%x0, %x1) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

func.func @solve_batches(%x0: tensor<2x3x3xf32>, %x1: tensor<3x1xf32>) -> tensor<2x3x1xf32> {
  // expected-error @below {{cannot solve tensor<2x3x3xf32> for tensor<3x1xf32>}}
  %0 = "tf.MatrixSolve"(%x0, %x1) : (tensor<2x3x3xf32>, tensor<3x1xf32>) -> tensor<2x3x1xf32>
  return %0 : tensor<2x3x1xf32>
}

// -----

func.func @sparse_values(%x0: tensor<3xi32>, %x1: tensor<1xi32>, %x2: tensor<2xf32>, %x3: tensor<f32>) -> tensor<?xf32> {
  // expected-error @below {{expects one value or 3, but got tensor<2xf32>}}
  %0 = "tf.SparseToDense"(%x0, %x1, %x2, %x3) : (tensor<3xi32>, tensor<1xi32>, tensor<2xf32>, tensor<f32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Where the sizes are not constant, the declared result stands for them.
func.func @filter_of_other_channels(%x: tensor<1x4x4x1xf32>, %n: tensor<4xi32>, %dy: tensor<1x2x2x1xf32>) {
  // expected-error @+1 {{cannot convolve 1 channels}}
  %0 = "tf.Conv2DBackpropFilter"(%x, %n, %dy) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<1x4x4x1xf32>, tensor<4xi32>, tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32>
  return
}

// -----

func.func @image_of_another_size(%n: tensor<4xi32>, %w: tensor<2x2x1x1xf32>, %dy: tensor<1x2x2x1xf32>) {
  // expected-error @+1 {{expects a gradient of shape}}
  %0 = "tf.Conv2DBackpropInput"(%n, %w, %dy) <{strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<4xi32>, tensor<2x2x1x1xf32>, tensor<1x2x2x1xf32>) -> tensor<1x8x8x1xf32>
  return
}

// -----

func.func @pooled_image_of_another_size(%n: tensor<4xi32>, %dy: tensor<1x2x2x1xf32>) {
  // expected-error @+1 {{expects a gradient of shape}}
  %0 = "tf.AvgPoolGrad"(%n, %dy) <{ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}> : (tensor<4xi32>, tensor<1x2x2x1xf32>) -> tensor<1x8x8x1xf32>
  return
}

// -----

func.func @broadcast_to_another_size(%x: tensor<3xf32>, %n: tensor<2xi32>) {
  // expected-error @+1 {{cannot broadcast}}
  %0 = "tf.BroadcastTo"(%x, %n) : (tensor<3xf32>, tensor<2xi32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @scatter_into_other_rows(%at: tensor<2x1xi32>, %rows: tensor<2x3xf32>, %n: tensor<?xi32>) {
  // expected-error @+1 {{expects updates of shape}}
  %0 = "tf.ScatterNd"(%at, %rows, %n) : (tensor<2x1xi32>, tensor<2x3xf32>, tensor<?xi32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @slice_of_another_size(%n: tensor<1xi32>, %dy: tensor<3xf32>) {
  %one = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @+1 {{expects a gradient of shape}}
  %0 = "tf.StridedSliceGrad"(%n, %one, %one, %one, %dy) <{end_mask = 1}> : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<3xf32>) -> tensor<9xf32>
  return
}
