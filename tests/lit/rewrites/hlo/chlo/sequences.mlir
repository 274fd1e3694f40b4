// RUN: xhlo-opt %s --chlo-legalize-to-hlo --mhlo-expand-for-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @scans
// CHECK: stablehlo.while
// CHECK: stablehlo.dynamic_update_slice
// CHECK: chlo.scan(%{{.*}}) inits (%arg1) dimension=0
func.func @scans(%x: tensor<4xi32>, %c: tensor<i32>) -> (tensor<4xi32>, tensor<i32>) {
  %0:2 = chlo.scan(%x) inits(%c) dimension=0 {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = stablehlo.subtract %a, %b : tensor<i32>
    stablehlo.return %b, %1 : tensor<i32>, tensor<i32>
  } : (tensor<4xi32>, tensor<i32>) -> (tensor<4xi32>, tensor<i32>)
  return %0#0, %0#1 : tensor<4xi32>, tensor<i32>
}

func.func @scan_of_unknown_length(%x: tensor<?xi32>, %c: tensor<i32>) -> tensor<i32> {
  %0 = chlo.scan(%x) inits(%c) dimension=0 {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    stablehlo.return %a : tensor<i32>
  } : (tensor<?xi32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

#by_rows = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>

// CHECK-LABEL: @ragged_rows
// CHECK: stablehlo.select {{.*}} tensor<2x4x3xf32>
// CHECK: stablehlo.dot_general
func.func @ragged_rows(%x: tensor<4x3xf32>, %w: tensor<2x3x5xf32>, %sizes: tensor<2xi32>) -> tensor<4x5xf32> {
  %0 = "chlo.ragged_dot"(%x, %w, %sizes) <{ragged_dot_dimension_numbers = #by_rows, precision_config = [#chlo<precision HIGH>, #chlo<precision HIGH>]}> : (tensor<4x3xf32>, tensor<2x3x5xf32>, tensor<2xi32>) -> tensor<4x5xf32>
  return %0 : tensor<4x5xf32>
}

// CHECK-LABEL: @unknown_rows
// CHECK-NEXT: chlo.ragged_dot
func.func @unknown_rows(%x: tensor<?x3xf32>, %w: tensor<2x3x5xf32>, %sizes: tensor<2xi32>) -> tensor<?x5xf32> {
  %0 = "chlo.ragged_dot"(%x, %w, %sizes) <{ragged_dot_dimension_numbers = #by_rows}> : (tensor<?x3xf32>, tensor<2x3x5xf32>, tensor<2xi32>) -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}
