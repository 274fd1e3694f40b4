// RUN: xhlo-opt %s --check-rewrites -p 'loop-interchange{order=1,0},loop-tile{sizes=2,2},loop-unroll{factors=2,1},loop-pack,loop-fuse-epilogues,loop-vectorize{vector-bits=128}' 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=REMARK < %t

// REMARK:      not interchanged: iterations of axis 1 may depend on each other across reduce axis 0
// REMARK-NEXT: not interchanged: the order of reduce axes 0 and 1 matters
// REMARK-NEXT: not tiled: iterations of axis 1 may depend on each other across reduce axis 0
// REMARK-NEXT: not tiled: the order of reduce axes 0 and 1 matters
// REMARK-NEXT: not unrolled: reduce axis 0 has a parallel axis inside it
// REMARK-NEXT: not unrolled: the order of reduce axis 0 matters
// REMARK-NEXT: not fused: it does not finish each element of its result in one iteration
// REMARK-NEXT: not fused: what reads its result is not an elementwise nest

// Each row is made from the row before, one column along. Only a row's own elements are independent.
// CHECK-LABEL: @stencil
// CHECK:       loop.nest reduce (%arg1 < 4) parallel (%arg2 < 8 vector 4) {
func.func @stencil(%a: memref<45xf32>) -> memref<5x9xf32> {
  %flat = loop.alloc : memref<45xf32>
  loop.nest (%i < 45) {
    %x = loop.load %a[%i] : memref<45xf32>
    loop.store %x, %flat[%i] : memref<45xf32>
  }
  %r = loop.view %flat : memref<45xf32> to memref<5x9xf32>
  loop.nest reduce (%t < 4) parallel (%i < 8) {
    %x = loop.load %r[%t, %i + 1] : memref<5x9xf32>
    loop.store %x, %r[%t + 1, %i] : memref<5x9xf32>
  }
  return %r : memref<5x9xf32>
}

// CHECK-LABEL: @horner
// CHECK:       loop.nest reduce (%arg1 < 3, %arg2 < 4) {
func.func @horner(%a: memref<4x3xi32>) -> memref<i32> {
  %r = loop.alloc : memref<i32>
  %ten = arith.constant 10 : i32
  loop.store %ten, %r[] : memref<i32>
  loop.nest reduce (%i < 3, %j < 4) {
    %digit = loop.load %a[%j, %i] : memref<4x3xi32>
    %old = loop.load %r[] : memref<i32>
    %shifted = arith.muli %old, %ten : i32
    %new = arith.addi %shifted, %digit : i32
    loop.store %new, %r[] : memref<i32>
  }
  return %r : memref<i32>
}
