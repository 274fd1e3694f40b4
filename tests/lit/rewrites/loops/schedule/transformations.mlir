// RUN: xhlo-opt %s --loop-interchange=order=2,0,1 --check-rewrites | filecheck %s --check-prefix=INTERCHANGE
// RUN: xhlo-opt %s --loop-tile=sizes=2,0,4 --check-rewrites | filecheck %s --check-prefix=TILE
// RUN: xhlo-opt %s -p 'loop-pack,loop-unroll{factors=2,3,1}' --check-rewrites | filecheck %s --check-prefix=PACK
// RUN: xhlo-opt %s -p 'loop-fuse-epilogues,loop-vectorize{vector-bits=128}' --check-rewrites | filecheck %s --check-prefix=FUSE
// RUN: xhlo-opt %s --loop-detect-contractions 2>&1 >/dev/null | filecheck %s --check-prefix=DETECT

func.func @main(%a: memref<5x8xf32>, %b: memref<3x8xf32>) -> memref<3x5xf32> {
  %c = loop.alloc : memref<5x3xf32>
  loop.nest (%i < 5, %j < 3) {
    %zero = arith.constant 0.0 : f32
    loop.store %zero, %c[%i, %j] : memref<5x3xf32>
  }
  loop.nest (%i < 5, %j < 3) reduce (%k < 8) {
    %x = loop.load %a[%i, %k] : memref<5x8xf32>
    %y = loop.load %b[%j, %k] : memref<3x8xf32>
    %product = arith.mulf %x, %y : f32
    %old = loop.load %c[%i, %j] : memref<5x3xf32>
    %new = arith.addf %old, %product : f32
    loop.store %new, %c[%i, %j] : memref<5x3xf32>
  }
  %r = loop.alloc : memref<3x5xf32>
  loop.nest (%j < 3, %i < 5) {
    %x = loop.load %c[%i, %j] : memref<5x3xf32>
    %y = arith.negf %x : f32
    loop.store %y, %r[%j, %i] : memref<3x5xf32>
  }
  return %r : memref<3x5xf32>
}

// DETECT:      remark: not a contraction: it does not accumulate into the element that it stores
// DETECT-NEXT: remark: contraction: B = (), I = (i), J = (j), P = (k)

// INTERCHANGE:      loop.nest reduce (%[[K:.*]] < 8) parallel (%[[I:.*]] < 5, %[[J:.*]] < 3) {
// INTERCHANGE-NEXT:   loop.load %arg0[%[[I]], %[[K]]]
// INTERCHANGE-NEXT:   loop.load %arg1[%[[J]], %[[K]]]

// The fifth row is a partial tile.
// TILE:      loop.nest (%arg2 < 2) reduce (%arg3 < 2) {
// TILE-NEXT:   loop.nest (%arg4 < 2, %arg5 < 3) reduce (%arg6 < 4) {
// TILE-NEXT:     loop.load %arg0[%arg2 * 2 + %arg4, %arg3 * 4 + %arg6]
// TILE:      loop.nest reduce (%arg2 < 2) {
// TILE-NEXT:   loop.nest (%arg3 < 3) reduce (%arg4 < 4) {
// TILE-NEXT:     loop.load %arg0[4, %arg2 * 4 + %arg4]

// PACK:      %[[A:.*]] = loop.alloc : memref<5x8xf32>
// PACK:        loop.store %{{.*}}, %[[A]][
// PACK:      %[[B:.*]] = loop.alloc : memref<3x8xf32>
// PACK:        loop.store %{{.*}}, %[[B]][
// PACK:      loop.nest (%arg2 < 5 unroll 2, %arg3 < 3 unroll 3) reduce (%arg4 < 8) {
// PACK-NEXT:   loop.load %[[A]][%arg2, %arg4]
// PACK-NEXT:   loop.load %[[B]][%arg3, %arg4]

// FUSE-NOT:  memref<5x3xf32>
// FUSE:      loop.nest (%arg2 < 5, %arg3 < 3) {
// FUSE-NEXT:   %[[TOTAL:.*]] = loop.alloc : memref<f32>
// FUSE:        loop.nest reduce (%arg4 < 8 vector 4 unroll 2) {
// FUSE:        }
// FUSE-NEXT:   loop.load %[[TOTAL]][]
// FUSE-NEXT:   arith.negf
// FUSE-NEXT:   loop.store %{{.*}}, %0[%arg3, %arg2] : memref<3x5xf32>
