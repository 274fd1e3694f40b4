// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

// CHECK-LABEL: @known_padding(
// CHECK-NEXT: mhlo.convolution(%arg0, %arg1){{.*}}pad = {{\[\[}}1, 0]]
func.func @known_padding(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) -> tensor<1x4x4xf32> {
  %c = mhlo.constant dense<[[1, 0]]> : tensor<1x2xi32>
  %r = "mhlo.dynamic_conv"(%a, %b, %c) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>, tensor<1x2xi32>) -> tensor<1x4x4xf32>
  return %r : tensor<1x4x4xf32>
}

// CHECK-LABEL: @unknown_padding(
// CHECK-NEXT: "mhlo.dynamic_conv"
func.func @unknown_padding(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>, %c: tensor<1x2xi32>) -> tensor<1x4x4xf32> {
  %r = "mhlo.dynamic_conv"(%a, %b, %c) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>, tensor<1x2xi32>) -> tensor<1x4x4xf32>
  return %r : tensor<1x4x4xf32>
}

// CHECK-LABEL: @known_sizes(
// CHECK-NEXT: "mhlo.gather"{{.*}}slice_sizes = dense<[1, 2]>
func.func @known_sizes(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>) -> tensor<4x2xf32> {
  %c = mhlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = "mhlo.dynamic_gather"(%a, %b, %c) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<5x3xf32>, tensor<4x1xi32>, tensor<2xi32>) -> tensor<4x2xf32>
  return %r : tensor<4x2xf32>
}

// CHECK-LABEL: @unknown_sizes(
// CHECK-NEXT: "mhlo.dynamic_gather"
func.func @unknown_sizes(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>, %c: tensor<2xi32>) -> tensor<4x?xf32> {
  %r = "mhlo.dynamic_gather"(%a, %b, %c) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<5x3xf32>, tensor<4x1xi32>, tensor<2xi32>) -> tensor<4x?xf32>
  return %r : tensor<4x?xf32>
}

// The first start is clamped, and the second has no room to move.
// CHECK-LABEL: @known_start(
// CHECK-NEXT: "mhlo.slice"{{.*}}start_indices = dense<[3, 0]>
func.func @known_start(%a: tensor<5x3xf32>, %c: tensor<i32>) -> tensor<2x3xf32> {
  %b = mhlo.constant dense<9> : tensor<i32>
  %r = "mhlo.dynamic_slice"(%a, %b, %c) <{slice_sizes = array<i64: 2, 3>}>
    : (tensor<5x3xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @unknown_start(
// CHECK-NEXT: "mhlo.dynamic_slice"
func.func @unknown_start(%a: tensor<5xf32>, %b: tensor<i32>) -> tensor<2xf32> {
  %r = "mhlo.dynamic_slice"(%a, %b) <{slice_sizes = array<i64: 2>}>
    : (tensor<5xf32>, tensor<i32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @broadcast(
// CHECK-NEXT: "mhlo.broadcast_in_dim"{{.*}}dense<1>
func.func @broadcast(%a: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = "mhlo.broadcast"(%a) <{broadcast_sizes = array<i64: 2>}>
    : (tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @unknown_broadcast(
// CHECK-NEXT: "mhlo.broadcast"(
func.func @unknown_broadcast(%a: tensor<?xf32>) -> tensor<2x?xf32> {
  %r = "mhlo.broadcast"(%a) <{broadcast_sizes = array<i64: 2>}>
    : (tensor<?xf32>) -> tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}

// CHECK-LABEL: @index_select(
// CHECK-NEXT: "mhlo.gather"{{.*}}operand_batching_dims = [0]
func.func @index_select(%a: tensor<2x3x5xf32>, %b: tensor<2x4xi32>) -> tensor<2x3x4xf32> {
  %r = "mhlo.torch_index_select"(%a, %b) <{dim = 2, batch_dims = 1}>
    : (tensor<2x3x5xf32>, tensor<2x4xi32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// CHECK-LABEL: @unranked_index_select(
// CHECK-NEXT: "mhlo.torch_index_select"
func.func @unranked_index_select(%a: tensor<*xf32>, %b: tensor<4xi32>) -> tensor<*xf32> {
  %r = "mhlo.torch_index_select"(%a, %b) <{dim = 0, batch_dims = 0}>
    : (tensor<*xf32>, tensor<4xi32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// CHECK-LABEL: @einsum(
// CHECK-NEXT: "mhlo.dot_general"
// CHECK-NEXT: "mhlo.transpose"
func.func @einsum(%a: tensor<2x3x4xf32>, %b: tensor<4x2x5xf32>) -> tensor<3x5x2xf32> {
  %r = "mhlo.einsum"(%a, %b) <{einsum_config = "bij,jbk->ikb"}>
    : (tensor<2x3x4xf32>, tensor<4x2x5xf32>) -> tensor<3x5x2xf32>
  return %r : tensor<3x5x2xf32>
}

// CHECK-LABEL: @diagonal(
// CHECK: mhlo.select
// CHECK: mhlo.reduce
// CHECK: "mhlo.dot
func.func @diagonal(%a: tensor<3x3xf32>, %b: tensor<3x2xf32>) -> tensor<2xf32> {
  %r = "mhlo.einsum"(%a, %b) <{einsum_config = "ii,ik->k"}>
    : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @unknown_einsum(
// CHECK-NEXT: "mhlo.einsum"
func.func @unknown_einsum(%a: tensor<?x3xf32>, %b: tensor<3xf32>) -> tensor<?xf32> {
  %r = "mhlo.einsum"(%a, %b) <{einsum_config = "ij,j->i"}>
    : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
