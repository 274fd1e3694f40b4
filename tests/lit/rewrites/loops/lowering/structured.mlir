// RUN: xhlo-opt %s --mhlo-expand-for-loops --mhlo-lower-to-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @grouped_convolution(
// CHECK: loop.nest ({{.*}} < 1, {{.*}} < 2, {{.*}} < 2, {{.*}} < 3) reduce ({{.*}} < 3, {{.*}} < 4)
// CHECK-NOT: floordiv
// CHECK: arith.mulf
// CHECK: loop.view
func.func @grouped_convolution(%a: tensor<1x5x8xf32>, %b: tensor<3x4x6xf32>) -> tensor<1x2x6xf32> {
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2, batch_group_count = 1, window_strides = array<i64: 2>}>
    : (tensor<1x5x8xf32>, tensor<3x4x6xf32>) -> tensor<1x2x6xf32>
  return %r : tensor<1x2x6xf32>
}

// CHECK-LABEL: @scatter(
// CHECK: loop.nest ({{.*}} < 3) reduce ({{.*}} < 4)
// CHECK: arith.cmpi ult
// CHECK: loop.store {{.*}} if %
func.func @scatter(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>, %c: tensor<4x3xf32>) -> tensor<5x3xf32> {
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

// CHECK-LABEL: @gather(
// CHECK: arith.maxsi
// CHECK: arith.minsi
// CHECK: loop.load %arg0
func.func @gather(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>) -> tensor<4x3xf32> {
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<5x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @sort_by_key(
// CHECK: loop.library "sort"
func.func @sort_by_key(%a: tensor<5xf32>) -> tensor<5xf32> {
  %r = "mhlo.sort"(%a) <{dimension = 0}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.compare GT, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %s : tensor<i1>
  }) : (tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: @sort_by_network(
// CHECK-NOT: loop.library
// CHECK: loop.nest reduce ({{.*}} < 6)
// CHECK-NOT: loop.library
func.func @sort_by_network(%a: tensor<5xi32>) -> tensor<5xi32> {
  %r = "mhlo.sort"(%a) <{dimension = 0}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %s = mhlo.compare GE, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %s : tensor<i1>
  }) : (tensor<5xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}
