// RUN: xhlo-opt %s --mhlo-to-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @row_sums(
// CHECK-NEXT: %0 = loop.alloc : memref<2xf32>
// CHECK-NEXT: loop.nest (%arg2 < 2) {
// CHECK-NEXT:   %1 = loop.load %arg1[]
// CHECK-NEXT:   loop.store %1, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg2 < 2) reduce (%arg3 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2, %arg3]
// CHECK-NEXT:   %2 = loop.load %0[%arg2]
// CHECK-NEXT:   %3 = arith.addf %2, %1 : f32
// CHECK-NEXT:   loop.store %3, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @row_sums(%x: tensor<2x3xf32>, %start: tensor<f32>) -> tensor<2xf32> {
  %0 = mhlo.reduce(%x init: %start) applies mhlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @product(
// CHECK-NEXT: %0 = loop.alloc : memref<2x3xf32>
// CHECK-NEXT: loop.nest (%arg2 < 2, %arg3 < 3) {
// CHECK-NEXT:   %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:   loop.store %cst, %0[%arg2, %arg3]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg2 < 2, %arg3 < 3) reduce (%arg4 < 4) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2, %arg4]
// CHECK-NEXT:   %2 = loop.load %arg1[%arg4, %arg3]
// CHECK-NEXT:   %3 = arith.mulf %1, %2 : f32
// CHECK-NEXT:   %4 = loop.load %0[%arg2, %arg3]
// CHECK-NEXT:   %5 = arith.addf %4, %3 : f32
// CHECK-NEXT:   loop.store %5, %0[%arg2, %arg3]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @product(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>) -> tensor<2x3xf32> {
  %0 = "mhlo.dot"(%a, %b) : (tensor<2x4xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @pooling(
// CHECK-NEXT: %0 = loop.alloc : memref<3xf32>
// CHECK-NEXT: loop.nest (%arg2 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg1[]
// CHECK-NEXT:   loop.store %1, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg2 < 3) reduce (%arg3 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2 * 2 + %arg3]
// CHECK-NEXT:   %2 = loop.load %0[%arg2]
// CHECK-NEXT:   %3 = arith.maximumf %2, %1 : f32
// CHECK-NEXT:   loop.store %3, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @pooling(%x: tensor<7xf32>, %start: tensor<f32>) -> tensor<3xf32> {
  %0 = "mhlo.reduce_window"(%x, %start) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %m = mhlo.maximum %p, %q : tensor<f32>
    mhlo.return %m : tensor<f32>
  }) : (tensor<7xf32>, tensor<f32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// One nest finds what each window selects. The windows overlap, so the next one runs in order.
// CHECK-LABEL: @pooling_gradient(
// CHECK-NEXT: %0 = loop.alloc : memref<7xf32>
// CHECK-NEXT: loop.nest (%arg3 < 7) {
// CHECK-NEXT:   %4 = loop.load %arg2[]
// CHECK-NEXT:   loop.store %4, %0[%arg3]
// CHECK-NEXT: }
// CHECK-NEXT: %1 = loop.alloc : memref<3xi64>
// CHECK-NEXT: loop.nest (%arg3 < 3) {
// CHECK-NEXT:   %c-1_i64 = arith.constant -1 : i64
// CHECK-NEXT:   loop.store %c-1_i64, %1[%arg3]
// CHECK-NEXT: }
// CHECK-NEXT: %2 = loop.alloc : memref<3xf32>
// CHECK-NEXT: loop.nest (%arg3 < 3) {
// CHECK-NEXT:   %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:   loop.store %cst, %2[%arg3]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest (%arg3 < 3) reduce (%arg4 < 3) {
// CHECK-NEXT:   %4 = loop.load %arg0[%arg3 * 2 + %arg4]
// CHECK-NEXT:   %5 = loop.load %2[%arg3]
// CHECK-NEXT:   %6 = arith.cmpf oge, %5, %4 : f32
// CHECK-NEXT:   %7 = loop.load %1[%arg3]
// CHECK-NEXT:   %c0_i64 = arith.constant 0 : i64
// CHECK-NEXT:   %8 = arith.cmpi slt, %7, %c0_i64 : i64
// CHECK-NEXT:   %true = arith.constant true
// CHECK-NEXT:   %9 = arith.xori %6, %true : i1
// CHECK-NEXT:   %10 = arith.ori %8, %9 : i1
// CHECK-NEXT:   %11 = loop.index [%arg3 * 2 + %arg4]
// CHECK-NEXT:   %12 = arith.index_cast %11 : index to i64
// CHECK-NEXT:   %13 = arith.select %10, %4, %5 : f32
// CHECK-NEXT:   loop.store %13, %2[%arg3]
// CHECK-NEXT:   %14 = arith.select %10, %12, %7 : i64
// CHECK-NEXT:   loop.store %14, %1[%arg3]
// CHECK-NEXT: }
// CHECK-NEXT: loop.nest reduce (%arg3 < 3) {
// CHECK-NEXT:   %4 = loop.load %1[%arg3]
// CHECK-NEXT:   %c7_i64 = arith.constant 7 : i64
// CHECK-NEXT:   %5 = arith.cmpi ult, %4, %c7_i64 : i64
// CHECK-NEXT:   %c0_i64 = arith.constant 0 : i64
// CHECK-NEXT:   %6 = arith.select %5, %4, %c0_i64 : i64
// CHECK-NEXT:   %7 = arith.index_cast %6 : i64 to index
// CHECK-NEXT:   %8 = loop.load %arg1[%arg3]
// CHECK-NEXT:   %9 = loop.load %0[%7]
// CHECK-NEXT:   %10 = arith.addf %9, %8 : f32
// CHECK-NEXT:   loop.store %10, %0[%7] if %5
// CHECK-NEXT: }
// CHECK-NEXT: %3 = loop.view %0 : memref<7xf32> to memref<7xf32>
// CHECK-NEXT: return %3
func.func @pooling_gradient(%x: tensor<7xf32>, %g: tensor<3xf32>, %start: tensor<f32>) -> tensor<7xf32> {
  %0 = "mhlo.select_and_scatter"(%x, %g, %start) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %c = mhlo.compare GE, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %c : tensor<i1>
  }, {
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<7xf32>, tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}
