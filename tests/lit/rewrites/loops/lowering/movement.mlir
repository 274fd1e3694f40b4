// RUN: xhlo-opt %s --mhlo-to-loops --check-rewrites | FileCheck %s

// Ops that only move elements become subscripts.
// CHECK-LABEL: @subscripts(
// CHECK-NEXT: %0 = loop.alloc : memref<3x4xf32>
// CHECK-NEXT: loop.nest (%arg1 < 3, %arg2 < 4) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2, %arg1 * 2 + 1]
// CHECK-NEXT:   loop.store %1, %0[%arg1, %arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @subscripts(%x: tensor<4x6xf32>) -> tensor<3x4xf32> {
  %0 = "mhlo.slice"(%x) <{start_indices = array<i64: 0, 1>, limit_indices = array<i64: 4, 6>, strides = array<i64: 1, 2>}> : (tensor<4x6xf32>) -> tensor<4x3xf32>
  %1 = "mhlo.transpose"(%0) <{permutation = array<i64: 1, 0>}> : (tensor<4x3xf32>) -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// The axis is split, so that no subscript divides.
// CHECK-LABEL: @fused_reshape(
// CHECK-NEXT: %0 = loop.alloc : memref<6xf32>
// CHECK-NEXT: loop.nest (%arg1 < 3, %arg2 < 2) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2, %arg1]
// CHECK-NEXT:   %2 = arith.negf %1 : f32
// CHECK-NEXT:   loop.store %2, %0[%arg1 * 2 + %arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @fused_reshape(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = "mhlo.transpose"(%x) <{permutation = array<i64: 1, 0>}> : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = mhlo.reshape %0 : (tensor<3x2xf32>) -> tensor<6xf32>
  %2 = mhlo.negate %1 : tensor<6xf32>
  return %2 : tensor<6xf32>
}

// CHECK-LABEL: @concatenate(
// CHECK-NEXT: %0 = loop.alloc : memref<5xf32>
// CHECK-NEXT: loop.nest (%arg2 < 2) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2]
// CHECK-NEXT:   loop.store %1, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg2 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg1[%arg2]
// CHECK-NEXT:   loop.store %1, %0[%arg2 + 2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @concatenate(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
  %0 = "mhlo.concatenate"(%x, %y) <{dimension = 0}> : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @pad(
// CHECK-NEXT: %0 = loop.alloc : memref<8xf32>
// CHECK-NEXT: loop.nest (%arg2 < 8) {
// CHECK-NEXT:   %1 = loop.load %arg1[]
// CHECK-NEXT:   loop.store %1, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg2 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2]
// CHECK-NEXT:   loop.store %1, %0[%arg2 * 2 + 1]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @pad(%x: tensor<3xf32>, %value: tensor<f32>) -> tensor<8xf32> {
  %0 = "mhlo.pad"(%x, %value) <{edge_padding_low = array<i64: 1>, edge_padding_high = array<i64: 2>, interior_padding = array<i64: 1>}> : (tensor<3xf32>, tensor<f32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// The start is clamped, so that the update fits.
// CHECK-LABEL: @update(
// CHECK-NEXT: %0 = loop.alloc : memref<5xf32>
// CHECK-NEXT: loop.nest (%arg3 < 5) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg3]
// CHECK-NEXT:   loop.store %1, %0[%arg3]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg3 < 2) {
// CHECK-NEXT:   %1 = loop.load %arg1[%arg3]
// CHECK-NEXT:   %2 = loop.load %arg2[]
// CHECK-NEXT:   %3 = arith.extsi %2 : i32 to i64
// CHECK-NEXT:   %c0_i64 = arith.constant 0 : i64
// CHECK-NEXT:   %4 = arith.maxsi %3, %c0_i64 : i64
// CHECK-NEXT:   %c3_i64 = arith.constant 3 : i64
// CHECK-NEXT:   %5 = arith.minsi %4, %c3_i64 : i64
// CHECK-NEXT:   %6 = arith.index_cast %5 : i64 to index
// CHECK-NEXT:   loop.store %1, %0[%arg3 + %6]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @update(%x: tensor<5xf32>, %new: tensor<2xf32>, %start: tensor<i32>) -> tensor<5xf32> {
  %0 = mhlo.dynamic_update_slice %x, %new, %start : (tensor<5xf32>, tensor<2xf32>, tensor<i32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
