// RUN: xhlo-opt %s --mhlo-legalize-for-xla --check-rewrites | FileCheck %s

// CHECK-LABEL: @exported
// CHECK-NOT: shape_assertion
// CHECK: chlo.top_k(%arg0
// CHECK: stablehlo.custom_call @lapack_sgeqrf_ffi(%arg0)
// CHECK-SAME: operand_layouts = [dense<[0, 1]> : tensor<2xindex>]
// CHECK-SAME: result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>]
func.func @exported(%x: tensor<3x2xf32>) -> (tensor<3x1xf32>, tensor<3x2xf32>) {
  %true = stablehlo.constant dense<true> : tensor<i1>
  stablehlo.custom_call @shape_assertion(%true) {error_message = "no", has_side_effect = true} : (tensor<i1>) -> ()
  %k = stablehlo.constant dense<1> : tensor<i32>
  %top:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<3x2xf32>, tensor<i32>) -> (tensor<3x1xf32>, tensor<3x1xi32>)
  %matrix = stablehlo.constant dense<[3, 2]> : tensor<2xi32>
  %vector = stablehlo.constant dense<2> : tensor<1xi32>
  %qr:2 = stablehlo.custom_call @lapack_sgeqrf_ffi(%x, %matrix, %vector) {indices_of_shape_operands = dense<[1, 2]> : tensor<2xi64>} : (tensor<3x2xf32>, tensor<2xi32>, tensor<1xi32>) -> (tensor<3x2xf32>, tensor<2xf32>)
  return %top#0, %qr#0 : tensor<3x1xf32>, tensor<3x2xf32>
}

// CHECK-LABEL: @may_fail
// CHECK-NEXT: @shape_assertion
func.func @may_fail(%holds: tensor<i1>) {
  stablehlo.custom_call @shape_assertion(%holds) {error_message = "no", has_side_effect = true} : (tensor<i1>) -> ()
  return
}

// As it stands, XLA would transpose both operands of the first product.
// CHECK-LABEL: @products
// CHECK-NEXT: stablehlo.dot_general %arg1, %arg0, batching_dims = [0] x [0], contracting_dims = [2] x [1]
// CHECK-NEXT: stablehlo.transpose %0, dims = [0, 2, 1]
// CHECK-NEXT: stablehlo.dot_general %arg1, %arg0
// CHECK-NEXT: return
func.func @products(%v: tensor<2x5x3xf32>, %p: tensor<2x4x5xf32>) -> (tensor<2x3x4xf32>, tensor<2x4x3xf32>) {
  %0 = stablehlo.dot_general %v, %p, batching_dims = [0] x [0], contracting_dims = [1] x [2] : (tensor<2x5x3xf32>, tensor<2x4x5xf32>) -> tensor<2x3x4xf32>
  %1 = stablehlo.dot_general %p, %v, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<2x4x5xf32>, tensor<2x5x3xf32>) -> tensor<2x4x3xf32>
  return %0, %1 : tensor<2x3x4xf32>, tensor<2x4x3xf32>
}

// CHECK-LABEL: @merged_heads
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [0, 2, 1, 3]
// CHECK-NEXT: stablehlo.reshape {{.*}} -> tensor<2x4x15xf32>
// CHECK-NEXT: contracting_dims = [2] x [1]
func.func @merged_heads(%x: tensor<2x3x4x5xf32>, %w: tensor<7x15xf32>) -> tensor<2x4x7xf32> {
  %0 = stablehlo.transpose %x, dims = [0, 1, 3, 2] : (tensor<2x3x4x5xf32>) -> tensor<2x3x5x4xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x3x5x4xf32>) -> tensor<2x15x4xf32>
  %2 = stablehlo.dot_general %1, %w, contracting_dims = [1] x [1] : (tensor<2x15x4xf32>, tensor<7x15xf32>) -> tensor<2x4x7xf32>
  return %2 : tensor<2x4x7xf32>
}

// CHECK-LABEL: @not_in_stablehlo
// CHECK-NEXT: chlo.erf %arg0 {mhlo.sharding = "{replicated}"}
// CHECK-NEXT: mhlo.topk
func.func @not_in_stablehlo(%x: tensor<3xf32>) -> tensor<1xf32> {
  %0 = mhlo.erf %x {mhlo.sharding = "{replicated}"} : tensor<3xf32>
  %1:2 = mhlo.topk(%0, k = 1, largest = false) : tensor<3xf32> -> (tensor<1xf32>, tensor<1xi32>)
  return %1#0 : tensor<1xf32>
}
