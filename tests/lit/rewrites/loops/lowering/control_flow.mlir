// RUN: xhlo-opt %s --mhlo-to-loops --check-rewrites | FileCheck %s

// The body changes one element of the state where it is, and copies nothing.
// CHECK-LABEL: @scan(
// CHECK-NEXT: %0 = loop.alloc : memref<i32>
// CHECK-NEXT: loop.nest () {
// CHECK-NEXT:   %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT:   loop.store %c0_i32, %0[]
// CHECK-NEXT: }
// CHECK-NEXT: %1 = loop.alloc : memref<4xf32>
// CHECK-NEXT: loop.nest (%arg2 < 4) {
// CHECK-NEXT:   %2 = loop.load %arg0[%arg2]
// CHECK-NEXT:   loop.store %2, %1[%arg2]
// CHECK-NEXT: }
// CHECK-NEXT: loop.while {
// CHECK-NEXT:   %2 = loop.alloc : memref<i1>
// CHECK-NEXT:   loop.nest () {
// CHECK-NEXT:     %5 = loop.load %0[]
// CHECK-NEXT:     %c3_i32 = arith.constant 3 : i32
// CHECK-NEXT:     %6 = arith.cmpi slt, %5, %c3_i32 : i32
// CHECK-NEXT:     loop.store %6, %2[]
// CHECK-NEXT:   }
// CHECK-NEXT:   %3 = loop.load %2[]
// CHECK-NEXT:   loop.condition %3
// CHECK-NEXT:   loop.nest (%arg2 < 1) {
// CHECK-NEXT:     %5 = loop.load %arg1[%arg2]
// CHECK-NEXT:     %6 = loop.load %0[]
// CHECK-NEXT:     %7 = arith.extsi %6 : i32 to i64
// CHECK-NEXT:     %c0_i64 = arith.constant 0 : i64
// CHECK-NEXT:     %8 = arith.maxsi %7, %c0_i64 : i64
// CHECK-NEXT:     %c3_i64 = arith.constant 3 : i64
// CHECK-NEXT:     %9 = arith.minsi %8, %c3_i64 : i64
// CHECK-NEXT:     %10 = arith.index_cast %9 : i64 to index
// CHECK-NEXT:     loop.store %5, %1[%arg2 + %10]
// CHECK-NEXT:   }
// CHECK-NEXT:   %4 = loop.alloc : memref<i32>
// CHECK-NEXT:   loop.nest () {
// CHECK-NEXT:     %5 = loop.load %0[]
// CHECK-NEXT:     %c1_i32 = arith.constant 1 : i32
// CHECK-NEXT:     %6 = arith.addi %5, %c1_i32 : i32
// CHECK-NEXT:     loop.store %6, %4[]
// CHECK-NEXT:   }
// CHECK-NEXT:   loop.nest () {
// CHECK-NEXT:     %5 = loop.load %4[]
// CHECK-NEXT:     loop.store %5, %0[]
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: return %1
func.func @scan(%x: tensor<4xf32>, %new: tensor<1xf32>) -> tensor<4xf32> {
  %zero = mhlo.constant dense<0> : tensor<i32>
  %0:2 = mhlo.while(%i = %zero, %state = %x) : tensor<i32>, tensor<4xf32>
  cond {
    %end = mhlo.constant dense<3> : tensor<i32>
    %go = mhlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %changed = mhlo.dynamic_update_slice %state, %new, %i : (tensor<4xf32>, tensor<1xf32>, tensor<i32>) -> tensor<4xf32>
    %one = mhlo.constant dense<1> : tensor<i32>
    %next = mhlo.add %i, %one : tensor<i32>
    mhlo.return %next, %changed : tensor<i32>, tensor<4xf32>
  }
  return %0#1 : tensor<4xf32>
}

// Both branches write the one result.
// CHECK-LABEL: @branch(
// CHECK-NEXT: %0 = loop.alloc : memref<4xf32>
// CHECK-NEXT: %1 = loop.load %arg0[]
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %2 = arith.select %1, %c0, %c1 : index
// CHECK-NEXT: loop.case %2 {
// CHECK-NEXT:   loop.nest (%arg2 < 4) {
// CHECK-NEXT:     %3 = loop.load %arg1[%arg2]
// CHECK-NEXT:     %4 = arith.negf %3 : f32
// CHECK-NEXT:     loop.store %4, %0[%arg2]
// CHECK-NEXT:   }
// CHECK-NEXT: }, {
// CHECK-NEXT:   loop.nest (%arg2 < 4) {
// CHECK-NEXT:     %3 = loop.load %arg1[%arg2]
// CHECK-NEXT:     loop.store %3, %0[%arg2]
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: return %0
func.func @branch(%p: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "mhlo.if"(%p) ({
    %1 = mhlo.negate %x : tensor<4xf32>
    mhlo.return %1 : tensor<4xf32>
  }, {
    mhlo.return %x : tensor<4xf32>
  }) : (tensor<i1>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @library_call(
// CHECK-NEXT: %0 = loop.alloc : memref<5xcomplex<f32>>
// CHECK-NEXT: loop.library "fft" ins(%arg0 : memref<8xf32>) outs(%0 : memref<5xcomplex<f32>>) {length = [8], type = "RFFT"}
// CHECK-NEXT: return %0
func.func @library_call(%x: tensor<8xf32>) -> tensor<5xcomplex<f32>> {
  %0 = "mhlo.fft"(%x) <{fft_type = #mhlo<fft_type RFFT>, fft_length = array<i64: 8>}> : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  return %0 : tensor<5xcomplex<f32>>
}
