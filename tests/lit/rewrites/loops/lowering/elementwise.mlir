// RUN: xhlo-opt %s --mhlo-to-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @fused(
// CHECK-NEXT: %0 = loop.alloc : memref<2x3xf32>
// CHECK-NEXT: loop.nest (%arg2 < 2, %arg3 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2, %arg3]
// CHECK-NEXT:   %2 = loop.load %arg1[%arg3]
// CHECK-NEXT:   %3 = arith.addf %1, %2 : f32
// CHECK-NEXT:   %4 = arith.negf %3 : f32
// CHECK-NEXT:   %5 = math.exp %4 : f32
// CHECK-NEXT:   %cst = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:   %6 = arith.addf %cst, %5 : f32
// CHECK-NEXT:   %7 = arith.divf %cst, %6 : f32
// CHECK-NEXT:   loop.store %7, %0[%arg2, %arg3]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @fused(%x: tensor<2x3xf32>, %bias: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = "mhlo.broadcast_in_dim"(%bias) <{broadcast_dimensions = array<i64: 1>}> : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = mhlo.add %x, %0 : tensor<2x3xf32>
  %2 = mhlo.logistic %1 : tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// A narrow float is computed in f32, and rounded after each op.
// CHECK-LABEL: @narrow(
// CHECK-NEXT: %0 = loop.alloc : memref<4xbf16>
// CHECK-NEXT: loop.nest (%arg2 < 4) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2]
// CHECK-NEXT:   %2 = loop.load %arg1[%arg2]
// CHECK-NEXT:   %3 = arith.extf %1 : bf16 to f32
// CHECK-NEXT:   %4 = arith.extf %2 : bf16 to f32
// CHECK-NEXT:   %5 = arith.mulf %3, %4 : f32
// CHECK-NEXT:   %6 = arith.truncf %5 : f32 to bf16
// CHECK-NEXT:   loop.store %6, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @narrow(%x: tensor<4xbf16>, %y: tensor<4xbf16>) -> tensor<4xbf16> {
  %0 = mhlo.multiply %x, %y : tensor<4xbf16>
  return %0 : tensor<4xbf16>
}

// The divisor is never one for which `arith` is undefined, and x / 0 is -1.
// CHECK-LABEL: @integer_division(
// CHECK-NEXT: %0 = loop.alloc : memref<64xi8>
// CHECK-NEXT: loop.nest (%arg2 < 64) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2]
// CHECK-NEXT:   %2 = loop.load %arg1[%arg2]
// CHECK-NEXT:   %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT:   %3 = arith.cmpi eq, %2, %c0_i8 : i8
// CHECK-NEXT:   %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT:   %4 = arith.cmpi eq, %1, %c-128_i8 : i8
// CHECK-NEXT:   %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT:   %5 = arith.cmpi eq, %2, %c-1_i8 : i8
// CHECK-NEXT:   %6 = arith.andi %4, %5 : i1
// CHECK-NEXT:   %7 = arith.ori %3, %6 : i1
// CHECK-NEXT:   %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT:   %8 = arith.select %7, %c1_i8, %2 : i8
// CHECK-NEXT:   %9 = arith.divsi %1, %8 : i8
// CHECK-NEXT:   %10 = arith.select %3, %c-1_i8, %9 : i8
// CHECK-NEXT:   loop.store %10, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @integer_division(%x: tensor<64xi8>, %y: tensor<64xi8>) -> tensor<64xi8> {
  %0 = mhlo.divide %x, %y : tensor<64xi8>
  return %0 : tensor<64xi8>
}

// A shift by the width or more gives 0.
// CHECK-LABEL: @shift(
// CHECK-NEXT: %0 = loop.alloc : memref<64xui8>
// CHECK-NEXT: loop.nest (%arg2 < 64) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg2]
// CHECK-NEXT:   %2 = loop.load %arg1[%arg2]
// CHECK-NEXT:   %c7_i8 = arith.constant 7 : i8
// CHECK-NEXT:   %3 = arith.minui %2, %c7_i8 : i8
// CHECK-NEXT:   %4 = arith.shli %1, %3 : i8
// CHECK-NEXT:   %c8_i8 = arith.constant 8 : i8
// CHECK-NEXT:   %5 = arith.cmpi ult, %2, %c8_i8 : i8
// CHECK-NEXT:   %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT:   %6 = arith.select %5, %4, %c0_i8 : i8
// CHECK-NEXT:   loop.store %6, %0[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @shift(%x: tensor<64xui8>, %y: tensor<64xui8>) -> tensor<64xui8> {
  %0 = mhlo.shift_left %x, %y : tensor<64xui8>
  return %0 : tensor<64xui8>
}

// The conversion saturates, and NaN becomes 0.
// CHECK-LABEL: @float_to_integer(
// CHECK-NEXT: %0 = loop.alloc : memref<8xui8>
// CHECK-NEXT: loop.nest (%arg1 < 8) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg1]
// CHECK-NEXT:   %2 = arith.fptoui %1 : f32 to i8
// CHECK-NEXT:   %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:   %3 = arith.cmpf ole, %1, %cst : f32
// CHECK-NEXT:   %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT:   %4 = arith.select %3, %c0_i8, %2 : i8
// CHECK-NEXT:   %cst_0 = arith.constant 2.550000e+02 : f32
// CHECK-NEXT:   %5 = arith.cmpf oge, %1, %cst_0 : f32
// CHECK-NEXT:   %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT:   %6 = arith.select %5, %c-1_i8, %4 : i8
// CHECK-NEXT:   %7 = arith.cmpf une, %1, %1 : f32
// CHECK-NEXT:   %8 = arith.select %7, %c0_i8, %6 : i8
// CHECK-NEXT:   loop.store %8, %0[%arg1]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @float_to_integer(%x: tensor<8xf32>) -> tensor<8xui8> {
  %0 = mhlo.convert %x : (tensor<8xf32>) -> tensor<8xui8>
  return %0 : tensor<8xui8>
}

// CHECK-LABEL: @joined_bits(
// CHECK-NEXT: %0 = loop.alloc : memref<3xui16>
// CHECK-NEXT: loop.nest (%arg1 < 3) {
// CHECK-NEXT:   %1 = loop.load %arg0[%arg1, 0]
// CHECK-NEXT:   %2 = loop.load %arg0[%arg1, 1]
// CHECK-NEXT:   %3 = arith.extui %1 : i8 to i16
// CHECK-NEXT:   %c0_i16 = arith.constant 0 : i16
// CHECK-NEXT:   %4 = arith.shli %3, %c0_i16 : i16
// CHECK-NEXT:   %5 = arith.extui %2 : i8 to i16
// CHECK-NEXT:   %c8_i16 = arith.constant 8 : i16
// CHECK-NEXT:   %6 = arith.shli %5, %c8_i16 : i16
// CHECK-NEXT:   %7 = arith.ori %4, %6 : i16
// CHECK-NEXT:   loop.store %7, %0[%arg1]
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @joined_bits(%x: tensor<3x2xui8>) -> tensor<3xui16> {
  %0 = mhlo.bitcast_convert %x : (tensor<3x2xui8>) -> tensor<3xui16>
  return %0 : tensor<3xui16>
}
