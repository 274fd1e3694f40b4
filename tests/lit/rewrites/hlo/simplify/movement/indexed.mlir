// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

!i = tensor<i32>
!m = tensor<8x6xf32>
!row = tensor<1x6xf32>
!two = tensor<2x6xf32>

// CHECK-LABEL: @written_back
// CHECK-NEXT: return %arg0
func.func @written_back(%x: !m, %i: !i, %j: !i) -> !m {
  %0 = stablehlo.dynamic_slice %x, %i, %i, sizes = [2, 6] : (!m, !i, !i) -> !two
  %1 = stablehlo.dynamic_update_slice %x, %0, %i, %j : (!m, !two, !i, !i) -> !m
  return %1 : !m
}

// CHECK-LABEL: @overwritten
// CHECK-NEXT: dynamic_update_slice %arg0, %arg1, %arg4
// CHECK-NEXT: dynamic_update_slice %0, %arg2, %arg3
// CHECK-NEXT: return
func.func @overwritten(%x: !m, %u: !row, %w: !two, %i: !i, %j: !i) -> !m {
  %0 = stablehlo.dynamic_update_slice %x, %u, %i, %i : (!m, !row, !i, !i) -> !m
  %1 = stablehlo.dynamic_update_slice %0, %u, %j, %j : (!m, !row, !i, !i) -> !m
  %2 = stablehlo.dynamic_update_slice %1, %w, %i, %j : (!m, !two, !i, !i) -> !m
  return %2 : !m
}

// The start 9 is clamped to 7, so the two are neighbours.
// CHECK-LABEL: @neighbours
// CHECK-NEXT: concatenate %arg2, %arg1, dim = 0
// CHECK-NEXT: dense<6>
// CHECK-NEXT: dynamic_update_slice %arg0, %0
// CHECK-NEXT: return
func.func @neighbours(%x: !m, %u: tensor<1x2xf32>, %w: tensor<1x2xf32>, %j: !i) -> !m {
  %six = stablehlo.constant dense<6> : !i
  %nine = stablehlo.constant dense<9> : !i
  %0 = stablehlo.dynamic_update_slice %x, %u, %nine, %j : (!m, tensor<1x2xf32>, !i, !i) -> !m
  %1 = stablehlo.dynamic_update_slice %0, %w, %six, %j : (!m, tensor<1x2xf32>, !i, !i) -> !m
  return %1 : !m
}

// From a start of 7, the smaller window reads the update's second row.
// CHECK-LABEL: @read_back
// CHECK-NEXT: dynamic_update_slice
// CHECK-NEXT: dynamic_slice %0
// CHECK-NEXT: return %arg1, %1
func.func @read_back(%x: !m, %u: !two, %i: !i) -> (!two, !row) {
  %0 = stablehlo.dynamic_update_slice %x, %u, %i, %i : (!m, !two, !i, !i) -> !m
  %1 = stablehlo.dynamic_slice %0, %i, %i, sizes = [2, 6] : (!m, !i, !i) -> !two
  %2 = stablehlo.dynamic_slice %0, %i, %i, sizes = [1, 6] : (!m, !i, !i) -> !row
  return %1, %2 : !two, !row
}

// CHECK-LABEL: @within_a_slice
// CHECK: clamp
// CHECK: dynamic_slice %arg0
// CHECK-NEXT: return
func.func @within_a_slice(%x: tensor<99xf32>, %i: !i) -> tensor<2xf32> {
  %0 = stablehlo.slice %x [3:90] : (tensor<99xf32>) -> tensor<87xf32>
  %1 = stablehlo.dynamic_slice %0, %i, sizes = [2] : (tensor<87xf32>, !i) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @window_first
// CHECK-NEXT: dynamic_slice %arg0, %arg2, %arg1, sizes = [3, 2]
// CHECK-NEXT: exponential
// CHECK-NEXT: transpose
func.func @window_first(%x: !m, %i: !i, %j: !i) -> tensor<2x3xf32> {
  %0 = stablehlo.exponential %x : !m
  %1 = stablehlo.transpose %0, dims = [1, 0] : (!m) -> tensor<6x8xf32>
  %2 = stablehlo.dynamic_slice %1, %i, %j, sizes = [2, 3] : (tensor<6x8xf32>, !i, !i) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @window_without_unit_axes
// CHECK-NEXT: dynamic_slice %arg0, %arg1, %arg2, sizes = [2, 3]
// CHECK-NEXT: return
func.func @window_without_unit_axes(%x: !m, %i: !i, %j: !i) -> tensor<2x3xf32> {
  %0 = stablehlo.reshape %x : (!m) -> tensor<8x1x6xf32>
  %1 = stablehlo.dynamic_slice %0, %i, %i, %j, sizes = [2, 1, 3] : (tensor<8x1x6xf32>, !i, !i, !i) -> tensor<2x1x3xf32>
  %2 = stablehlo.reshape %1 : (tensor<2x1x3xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @window_in_one_piece
// CHECK-NOT: concatenate
// CHECK: dynamic_slice %arg1
func.func @window_in_one_piece(%x: !m, %u: !two, %j: !i) -> tensor<2x3xf32> {
  %eight = stablehlo.constant dense<8> : !i
  %0 = stablehlo.concatenate %x, %u, dim = 0 : (!m, !two) -> tensor<10x6xf32>
  %1 = stablehlo.dynamic_slice %0, %eight, %j, sizes = [2, 3] : (tensor<10x6xf32>, !i, !i) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

#take = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>
#put = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
!f = tensor<f32>
!three = tensor<3x6xf32>
!rows = tensor<3x1xi32>

// Once they are clamped, the second indices are not evenly spaced.
// CHECK-LABEL: @gathers
// CHECK: slice %arg0 [1:8:3, 0:6]
// CHECK-NEXT: gather"(%arg0
// CHECK: dynamic_slice %arg0
func.func @gathers(%x: !m, %i: tensor<1x1xi32>) -> (!three, !three, !row) {
  %even = stablehlo.constant dense<[[1], [4], [70]]> : !rows
  %uneven = stablehlo.constant dense<[[-1], [2], [5]]> : !rows
  %0 = "stablehlo.gather"(%x, %even) <{dimension_numbers = #take, slice_sizes = array<i64: 1, 6>}> : (!m, !rows) -> !three
  %1 = "stablehlo.gather"(%x, %uneven) <{dimension_numbers = #take, slice_sizes = array<i64: 1, 6>}> : (!m, !rows) -> !three
  %2 = "stablehlo.gather"(%x, %i) <{dimension_numbers = #take, slice_sizes = array<i64: 1, 6>}> : (!m, tensor<1x1xi32>) -> !row
  return %0, %1, %2 : !three, !three, !row
}

// The second drops a row, and the third all of them.
// CHECK-LABEL: @scatters
// CHECK: reverse %arg1, dims = [0]
// CHECK: dynamic_update_slice %arg0
// CHECK: scatter"(%arg0
// CHECK: return {{.*}}, %arg0 :
func.func @scatters(%x: !m, %u: !three) -> (!m, !m, !m) {
  %inside = stablehlo.constant dense<[[4], [3], [2]]> : !rows
  %across = stablehlo.constant dense<[[6], [7], [8]]> : !rows
  %outside = stablehlo.constant dense<[[-1], [8], [9]]> : !rows
  %0 = "stablehlo.scatter"(%x, %inside, %u) <{scatter_dimension_numbers = #put}> ({
  ^bb0(%old: !f, %new: !f):
    stablehlo.return %new : !f
  }) : (!m, !rows, !three) -> !m
  %1 = "stablehlo.scatter"(%x, %across, %u) <{scatter_dimension_numbers = #put}> ({
  ^bb0(%old: !f, %new: !f):
    stablehlo.return %new : !f
  }) : (!m, !rows, !three) -> !m
  %2 = "stablehlo.scatter"(%x, %outside, %u) <{scatter_dimension_numbers = #put}> ({
  ^bb0(%old: !f, %new: !f):
    stablehlo.return %new : !f
  }) : (!m, !rows, !three) -> !m
  return %0, %1, %2 : !m, !m, !m
}

// CHECK-LABEL: @gathered_back
// CHECK-NEXT: return %arg1
func.func @gathered_back(%x: !m, %u: !three) -> !three {
  %i = stablehlo.constant dense<[[4], [0], [5]]> : !rows
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #put}> ({
  ^bb0(%old: !f, %new: !f):
    stablehlo.return %new : !f
  }) : (!m, !rows, !three) -> !m
  %1 = "stablehlo.gather"(%0, %i) <{dimension_numbers = #take, slice_sizes = array<i64: 1, 6>}> : (!m, !rows) -> !three
  return %1 : !three
}

// CHECK-LABEL: @sparse
// CHECK: exponential %arg0 : tensor<3x6xf32>
// CHECK-NEXT: dense<1.000000e+00> : tensor<8x6xf32>
// CHECK-NEXT: scatter
func.func @sparse(%u: !three, %i: !rows) -> !m {
  %zeros = stablehlo.constant dense<0.0> : !m
  %0 = "stablehlo.scatter"(%zeros, %i, %u) <{scatter_dimension_numbers = #put}> ({
  ^bb0(%old: !f, %new: !f):
    stablehlo.return %new : !f
  }) : (!m, !rows, !three) -> !m
  %1 = stablehlo.exponential %0 : !m
  return %1 : !m
}

// CHECK-LABEL: @transposed_gather
// CHECK-NEXT: gather"(%arg0, %arg1) {{.*}} collapsed_slice_dims = [1]
// CHECK-NEXT: return
func.func @transposed_gather(%x: tensor<6x8xf32>, %i: !rows) -> !three {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<6x8xf32>) -> !m
  %1 = "stablehlo.gather"(%0, %i) <{dimension_numbers = #take, slice_sizes = array<i64: 1, 6>}> : (!m, !rows) -> !three
  return %1 : !three
}

// CHECK-LABEL: @uniform_scatter
// CHECK-DAG: dense<4.000000e+00> : tensor<3x6xf32>
// CHECK-DAG: dense<2.000000e+00> : tensor<6x8xf32>
// CHECK: inserted_window_dims = [1]
// CHECK-NOT: {{multiply|transpose}}
func.func @uniform_scatter() -> tensor<6x8xf32> {
  %i = stablehlo.constant dense<[[4], [0], [5]]> : !rows
  %x = stablehlo.constant dense<2.0> : !m
  %u = stablehlo.constant dense<2.0> : !three
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #put}> ({
  ^bb0(%old: !f, %new: !f):
    %product = stablehlo.multiply %old, %new : !f
    stablehlo.return %product : !f
  }) : (!m, !rows, !three) -> !m
  %1 = stablehlo.transpose %0, dims = [1, 0] : (!m) -> tensor<6x8xf32>
  return %1 : tensor<6x8xf32>
}
