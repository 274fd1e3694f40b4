// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @scan_lengths(%x: tensor<4xi32>, %y: tensor<3xi32>) {
  // expected-error @below {{expects one length along the axis, but got [4, 3]}}
  %0 = chlo.scan(%x, %y) inits() dimension=0 {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    stablehlo.return %a : tensor<i32>
  } : (tensor<4xi32>, tensor<3xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @scan_carry(%x: tensor<4xi32>, %c: tensor<f32>) {
  // expected-error @below {{expects the body to carry [tensor<f32>], but got [tensor<i32>]}}
  %0 = chlo.scan(%x) inits(%c) dimension=0 {
  ^bb0(%a: tensor<i32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<i32>
  } : (tensor<4xi32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @scan_without_segments(%x: tensor<4xi32>) {
  // expected-error @below {{SegmentSizes}}
  %0 = "chlo.scan"(%x) <{dimension = 0}> ({
  ^bb0(%a: tensor<i32>):
    stablehlo.return %a : tensor<i32>
  }) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @group_count(%x: tensor<4x3xf32>, %w: tensor<2x3x5xf32>, %sizes: tensor<3xi32>) {
  // expected-error @below {{has sizes that do not match: [tensor<4x3xf32>, tensor<2x3x5xf32>, tensor<3xi32>]}}
  %0 = "chlo.ragged_dot"(%x, %w, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}> : (tensor<4x3xf32>, tensor<2x3x5xf32>, tensor<3xi32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @no_group_axis(%x: tensor<4x3xf32>, %w: tensor<3x5xf32>, %sizes: tensor<3xi32>) {
  // expected-error @below {{expects 1 group dimensions, but got []}}
  %0 = "chlo.ragged_dot"(%x, %w, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>}> : (tensor<4x3xf32>, tensor<3x5xf32>, tensor<3xi32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @three_ranks(%p: tensor<2xi1>, %x: tensor<2x2xf32>, %y: tensor<2x2x2xf32>) {
  // expected-error @below {{expects 2 broadcast_dimensions, but got [0]}}
  %0 = chlo.broadcast_select %p, %x, %y {broadcast_dimensions = array<i64: 0>} : (tensor<2xi1>, tensor<2x2xf32>, tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  return
}
