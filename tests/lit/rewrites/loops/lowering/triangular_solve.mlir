// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --mhlo-lower-to-loops --check-rewrites | FileCheck %s

// The row is an axis, not a counter in memory. An upper triangle is solved from the bottom.
// CHECK-LABEL: @upper(
// CHECK-NOT: loop.while
// CHECK:     loop.nest reduce (%[[STEP:.*]] < 3) {
// CHECK:       loop.nest (%{{.*}} < 4) reduce (%{{.*}} < 3) {
// CHECK:       arith.divf
// CHECK-NEXT:  loop.store %{{.*}}[-%[[STEP]] + 2, %{{.*}}] : memref<3x4xf32>
func.func @upper(%a: tensor<3x3xf32>, %b: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = true, lower = false, unit_diagonal = false, transpose_a = #mhlo<transpose NO_TRANSPOSE>}>
    : (tensor<3x3xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----

func.func @on_the_right(%a: tensor<3x3xf32>, %b: tensor<4x3xf32>) -> tensor<4x3xf32> {
  // expected-error @+1 {{cannot be lowered until --mhlo-expand-for-loops makes it a x = b}}
  %r = "mhlo.triangular_solve"(%a, %b) <{left_side = false, lower = false, unit_diagonal = false, transpose_a = #mhlo<transpose NO_TRANSPOSE>}>
    : (tensor<3x3xf32>, tensor<4x3xf32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}
