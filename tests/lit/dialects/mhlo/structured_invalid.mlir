// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{expects result type tensor<1x3x4xf32>, but has tensor<1x4x4xf32>}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x4x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x3x4xf32>) {
  // expected-error @+1 {{has 2 input features in 1 groups, but the kernel tensor<3x3x4xf32> takes 3 in each}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x3x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x6xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{cannot split 4 output features into 3 groups}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 3, batch_group_count = 1}>
    : (tensor<1x5x6xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x5x4xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{of the group counts [2, 2], the smaller must be 1}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2, batch_group_count = 2}>
    : (tensor<2x5x4xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{window_strides [0] must be positive}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1, window_strides = array<i64: 0>}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{expects padding for 1 axes, but got [[0, 0], [1, 1]]}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1, padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{expects the labels [b, f, 0] in some order, but got [b, 1, f]}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 1, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) {
  // expected-error @+1 {{must each name all of 2 axes}}
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<raw input_batch_dimension = 7>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>, %c: tensor<3xi32>) {
  // expected-error @+1 {{expects padding of shape [1, 2], but got tensor<3xi32>}}
  %r = "mhlo.dynamic_conv"(%a, %b, %c) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>, tensor<3xi32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{cannot slide window [2] over shape [4, 4]}}
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<4x4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{window_dimensions [0] must be positive}}
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 0>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<2xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{expects a source of shape [3], but got tensor<2xf32>}}
  %r = "mhlo.select_and_scatter"(%a, %b, %c) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.compare GE, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %s : tensor<i1>
  }, {
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<4xf32>, tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{expects the select region to return [tensor<i1>]}}
  %r = "mhlo.select_and_scatter"(%a, %b, %c) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }, {
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<4xf32>, tensor<3xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xi32>) {
  // expected-error @+1 {{a slice of shape [1, 4] does not fit in shape [5, 3]}}
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>}>
    : (tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xi32>) {
  // expected-error @+1 {{slice_sizes [2, 3] must be at most 1 on the collapsed and batching axes [0]}}
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 2, 3>}>
    : (tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x2xi32>) {
  // expected-error @+1 {{start_index_map [0] must have an entry for each component of the index vectors in tensor<2x2xi32>}}
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<5x3xf32>, tensor<2x2xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xf32>) {
  // expected-error @+1 {{expects signed or unsigned elements}}
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<5x3xf32>, tensor<2x1xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xi32>) {
  // expected-error @+1 {{batching sizes differ: [5] in the operand, but [2] in the indices}}
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}>
    : (tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xi32>) {
  // expected-error @+1 {{unknown field 'offsets'}}
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offsets = [1]>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xi32>, %c: tensor<4x3xf32>) {
  // expected-error @+1 {{has indices for [2] slices, but updates for [4]}}
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<2x1xi32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<2x1xi32>, %c: tensor<2x4xf32>) {
  // expected-error @+1 {{a slice of shape [4] does not fit in shape [3]}}
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<2x1xi32>, tensor<2x4xf32>) -> tensor<5x3xf32>
  return
}

// -----

func.func @f(%a: tensor<5xf32>, %b: tensor<2x1xi32>, %c: tensor<2x3xf32>) {
  // expected-error @+1 {{describe an operand of rank 2, but its shape is [5]}}
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5xf32>, tensor<2x1xi32>, tensor<2x3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<5x3xf32>, %b: tensor<i32>) {
  // expected-error @+1 {{expects 2 start indices, but got 1}}
  %r = "mhlo.dynamic_slice"(%a, %b) <{slice_sizes = array<i64: 1, 1>}>
    : (tensor<5x3xf32>, tensor<i32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%a: tensor<5xf32>, %b: tensor<6xf32>, %c: tensor<i32>) {
  // expected-error @+1 {{a slice of shape [6] does not fit in shape [5]}}
  %r = "mhlo.dynamic_update_slice"(%a, %b, %c)
    : (tensor<5xf32>, tensor<6xf32>, tensor<i32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<5xf32>) {
  // expected-error @+1 {{cannot sort tensor<5xf32> along dimension 1}}
  %r = "mhlo.sort"(%a) <{dimension = 1}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.compare GE, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %s : tensor<i1>
  }) : (tensor<5xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<5xf32>) {
  // expected-error @+1 {{cannot take 6 elements from the last axis of tensor<5xf32>}}
  %r:2 = "mhlo.topk"(%a) <{k = 6}>
    : (tensor<5xf32>) -> (tensor<6xf32>, tensor<6xi32>)
  return
}

// -----

func.func @f(%a: tensor<4xcomplex<f32>>) {
  // expected-error @+1 {{expects an operand whose shape ends in [3]}}
  %r = "mhlo.fft"(%a) <{fft_type = #mhlo<fft_type IRFFT>, fft_length = array<i64: 4>}>
    : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{expects square matrices, but got tensor<2x3xf32>}}
  %r = "mhlo.cholesky"(%a)
    : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<3x3xf32>, %b: tensor<3x2xf32>) {
  // expected-error @+1 {{expects b of shape [?, 3], but got tensor<3x2xf32>}}
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = false, lower = true, unit_diagonal = false, transpose_a = #mhlo<transpose NO_TRANSPOSE>}>
    : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<2xf32>, %c: tensor<3xf32>) {
  // expected-error @+1 {{expects a vector of 3 features, but got tensor<2xf32>}}
  %r:3 = "mhlo.batch_norm_training"(%a, %b, %c) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<2x3xf32>, tensor<2xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{"a" does not label the axes of tensor<2x3xf32>}}
  %r = "mhlo.einsum"(%a, %b) <{einsum_config = "a,a->a"}>
    : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<4xi32>) {
  // expected-error @+1 {{do not share 1 batch axes before axis 1}}
  %r = "mhlo.torch_index_select"(%a, %b) <{dim = 1, batch_dims = 1}>
    : (tensor<2x3xf32>, tensor<4xi32>) -> tensor<2xf32>
  return
}
