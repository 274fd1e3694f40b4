// RUN: xhlo-opt %s --mhlo-expand-gather --mhlo-expand-scatter --mhlo-expand-triangular-solve --check-rewrites | FileCheck %s

// CHECK-LABEL: @gather(
// CHECK: mhlo.while
// CHECK: "mhlo.dynamic_slice"(%arg0
// CHECK: mhlo.dynamic_update_slice
// CHECK-NOT: mhlo.gather
func.func @gather(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>) -> tensor<4x3xf32> {
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<5x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @whole_operand(
// CHECK-NEXT: mhlo.reshape
// CHECK-NEXT: "mhlo.broadcast_in_dim"
// CHECK-NEXT: return
func.func @whole_operand(%a: tensor<1x3xf32>, %b: tensor<4x1xi32>) -> tensor<4x3xf32> {
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<1x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @empty_gather(
// CHECK-NEXT: mhlo.constant
// CHECK-NEXT: return
func.func @empty_gather(%a: tensor<5x3xf32>, %b: tensor<0x1xi32>) -> tensor<0x3xf32> {
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<5x3xf32>, tensor<0x1xi32>) -> tensor<0x3xf32>
  return %r : tensor<0x3xf32>
}

// CHECK-LABEL: @unknown_gather(
// CHECK-NEXT: "mhlo.gather"
func.func @unknown_gather(%a: tensor<?x3xf32>, %b: tensor<4x1xi32>) -> tensor<4x3xf32> {
  %r = "mhlo.gather"(%a, %b) <{dimension_numbers = #mhlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}>
    : (tensor<?x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @scatter(
// CHECK: mhlo.while
// CHECK: mhlo.add{{.*}} : tensor<1x3xf32>
// CHECK: mhlo.select{{.*}}tensor<1x3xf32>
// CHECK: mhlo.dynamic_update_slice
// CHECK-NOT: mhlo.scatter
func.func @scatter(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>, %c: tensor<4x3xf32>) -> tensor<5x3xf32> {
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

// CHECK-LABEL: @scatter_with_any_body(
// CHECK: mhlo.while
// CHECK: "mhlo.map"
// CHECK: mhlo.subtract
func.func @scatter_with_any_body(%a: tensor<5x3xf32>, %b: tensor<4x1xi32>, %c: tensor<4x3xf32>) -> tensor<5x3xf32> {
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.subtract %q, %p : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

// CHECK-LABEL: @empty_scatter(
// CHECK-NEXT: return %arg0
func.func @empty_scatter(%a: tensor<5x3xf32>, %b: tensor<0x1xi32>, %c: tensor<0x3xf32>) -> tensor<5x3xf32> {
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<0x1xi32>, tensor<0x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

// CHECK-LABEL: @unknown_scatter(
// CHECK-NEXT: "mhlo.scatter"
func.func @unknown_scatter(%a: tensor<5x3xf32>, %b: tensor<?x1xi32>, %c: tensor<?x3xf32>) -> tensor<5x3xf32> {
  %r = "mhlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers = #mhlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5x3xf32>, tensor<?x1xi32>, tensor<?x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

// CHECK-LABEL: @small_solve(
// CHECK-NOT: mhlo.transpose
// CHECK: mhlo.while
// CHECK: "mhlo.dot_general"
// CHECK: mhlo.divide
// CHECK-NOT: mhlo.while
func.func @small_solve(%a: tensor<2x3x3xf32>, %b: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, unit_diagonal = false, transpose_a = #mhlo<transpose NO_TRANSPOSE>}>
    : (tensor<2x3x3xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// CHECK-LABEL: @adjoint_on_the_right(
// CHECK: mhlo.negate
// CHECK: "mhlo.transpose"(%arg1)
// CHECK: mhlo.while
// CHECK: "mhlo.transpose"
func.func @adjoint_on_the_right(%a: tensor<3x3xcomplex<f32>>, %b: tensor<2x3xcomplex<f32>>) -> tensor<2x3xcomplex<f32>> {
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = false, lower = true, unit_diagonal = false, transpose_a = #mhlo<transpose ADJOINT>}>
    : (tensor<3x3xcomplex<f32>>, tensor<2x3xcomplex<f32>>) -> tensor<2x3xcomplex<f32>>
  return %r : tensor<2x3xcomplex<f32>>
}

// CHECK-LABEL: @large_solve(
// CHECK: mhlo.while
// CHECK: mhlo.while
// CHECK: "mhlo.concatenate"
func.func @large_solve(%a: tensor<130x130xf64>, %b: tensor<130x1xf64>) -> tensor<130x1xf64> {
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = true, lower = false, unit_diagonal = false, transpose_a = #mhlo<transpose NO_TRANSPOSE>}>
    : (tensor<130x130xf64>, tensor<130x1xf64>) -> tensor<130x1xf64>
  return %r : tensor<130x1xf64>
}

// CHECK-LABEL: @unknown_solve(
// CHECK-NEXT: "mhlo.triangular_solve"
func.func @unknown_solve(%a: tensor<?x?xf32>, %b: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, unit_diagonal = false, transpose_a = #mhlo<transpose NO_TRANSPOSE>}>
    : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x1xf32>
  return %r : tensor<?x1xf32>
}
