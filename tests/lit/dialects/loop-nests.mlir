// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | xhlo-opt --split-input-file | filecheck %s

// CHECK:      loop.nest (%arg1 < 5 unroll 2, %arg2 < 11 vector 8 unroll 2) reduce (%arg3 < 3) {
// CHECK-NEXT:   %1 = loop.index [%arg1 + %arg3 * 2]
// CHECK-NEXT:   %2 = loop.load %arg0[%1, %arg2 floordiv 2] : memref<9x6xui8>
// CHECK:        loop.store %2, %0[%arg1, %arg2] if %true : memref<5x11xui8>
// CHECK:      loop.nest reduce (%arg1 < 2) parallel (%arg2 < 0) {
// CHECK:      loop.nest () {
func.func @main(%a: memref<9x6xui8>) -> memref<5x11xui8> {
  %r = loop.alloc : memref<5x11xui8>
  loop.nest (%i < 5 unroll 2, %j < 11 vector 8 unroll 2) reduce (%k < 3 vector 1) {
    %row = loop.index [%i + %k * 2]
    %x = loop.load %a[%row, %j floordiv 2] : memref<9x6xui8>
    %keep = arith.constant true
    loop.store %x, %r[%i, %j] if %keep : memref<5x11xui8>
  }
  loop.nest reduce (%i < 2) parallel (%j < 0) {}
  loop.nest () {}
  return %r : memref<5x11xui8>
}

// -----

// CHECK-LABEL: @discardable_attributes
// CHECK-NEXT:  %0 = loop.constant {tag = 1 : i32} dense<false> : tensor<i1>
// CHECK-NEXT:  %1 = loop.index [2] {tag = 2 : i32}
// CHECK-NEXT:  loop.while attributes {tag = 3 : i32} {
// CHECK:       loop.case %1 attributes {tag = 4 : i32} {
// CHECK:       loop.nest () attributes {tag = 5 : i32} {
func.func @discardable_attributes() {
  %no = loop.constant {tag = 1 : i32} dense<false> : tensor<i1>
  %i = loop.index [2] {tag = 2 : i32}
  loop.while attributes {tag = 3 : i32} {
    %go = loop.load %no[] : memref<i1>
    loop.condition %go
  }
  loop.case %i attributes {tag = 4 : i32} {}, {}
  loop.nest () attributes {tag = 5 : i32} {}
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{expects 1, 2, 4, ... or 64 lanes, but has 6}}
  loop.nest (%i < 12 vector 6) {}
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{expects at most one vector axis, but has 2}}
  loop.nest (%i < 4 vector 4, %j < 4 vector 4) {}
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{has an axis unrolled 0 times}}
  loop.nest (%i < 4 unroll 0) {}
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{unrolls into 4096 copies of its body, over the limit of 1024}}
  loop.nest (%i < 64 unroll 64, %j < 64 unroll 64) {}
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{99999999999999999999 is too large for an axis}}
  loop.nest (%i < 99999999999999999999) {}
  return
}

// -----

func.func @main(%a: memref<4xf32>) {
  loop.nest (%i < 4) {
    // expected-error @+1 {{subscript 0 spans [1, 4], which is outside memref<4xf32>}}
    %x = loop.load %a[%i + 1] : memref<4xf32>
  }
  return
}

// -----

func.func @main(%a: memref<4xf32>) {
  %r = loop.alloc : memref<f32>
  loop.nest (%i < 4) {
    %x = loop.load %a[%i] : memref<4xf32>
    // expected-error @+1 {{writes one element from every iteration of parallel axis 0}}
    loop.store %x, %r[] : memref<f32>
  }
  return
}

// -----

func.func @main(%a: memref<f32>) {
  %x = loop.load %a[] : memref<f32>
  // expected-error @+1 {{writes to an argument or a constant}}
  loop.store %x, %a[] : memref<f32>
  return
}

// -----

func.func @main() {
  loop.nest (%i < 4) {
    // expected-error @+1 {{does not fit in 64 bits}}
    %n = loop.index [(%i floordiv 4611686018427387904) floordiv 4]
  }
  return
}
