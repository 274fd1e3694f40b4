// RUN: xhlo-opt %s -p 'xhlo-to-loops,loop-optimize-contractions{cpu=sandybridge}' --check-rewrites | filecheck %s

// The model's sizes for f64 are Mr 4, Nr 8, Kc 256, Mc 96 and Nc 2048.
// CHECK-LABEL: @blis
// CHECK:       loop.nest (%[[JC:.*]] < 2) {
// CHECK:         loop.nest reduce (%[[PC:.*]] < 3) {
// CHECK-NEXT:      %[[B:.*]] = loop.alloc : memref<256x256x8xf64>
// CHECK:           loop.nest (%[[IC:.*]] < 5) {
// CHECK-NEXT:        %[[A:.*]] = loop.alloc : memref<24x256x4xf64>
// CHECK:             loop.nest (%[[JR:.*]] < 256, %[[IR:.*]] < 24) {
// CHECK-NEXT:          %[[TILE:.*]] = loop.alloc : memref<4x8xf64>
// CHECK:               arith.constant -0.0
// CHECK:               loop.nest (%[[I:.*]] < 4 unroll 4, %[[J:.*]] < 8 vector 4 unroll 2) reduce (%[[K:.*]] < 256) {
// CHECK-NEXT:            loop.load %[[A]][%[[IR]], %[[K]], %[[I]]]
// CHECK-NEXT:            loop.load %[[B]][%[[JR]], %[[K]], %[[J]]]
// CHECK-NEXT:            arith.mulf
// CHECK-NEXT:            loop.load %[[TILE]][%[[I]], %[[J]]]
func.func @blis(%a: tensor<480x768xf64>, %b: tensor<768x4096xf64>) -> tensor<480x4096xf64> {
  %r = "mhlo.dot"(%a, %b) : (tensor<480x768xf64>, tensor<768x4096xf64>) -> tensor<480x4096xf64>
  return %r : tensor<480x4096xf64>
}

// A tile goes from its registers through the epilogue, so the product has no buffer.
// CHECK-LABEL: @epilogue
// CHECK:       %[[RESULT:.*]] = loop.alloc : memref<8x16xf64>
// CHECK-NOT:   loop.alloc : memref<8x16xf64>
// CHECK:       reduce (%{{.*}} < 5) {
// CHECK:       }
// CHECK:       loop.load %{{.*}} : memref<4x8xf64>
// CHECK-NEXT:  arith.negf
// CHECK-NEXT:  loop.store %{{.*}}, %[[RESULT]]
func.func @epilogue(%a: tensor<8x5xf64>, %b: tensor<5x16xf64>) -> tensor<8x16xf64> {
  %p = "mhlo.dot"(%a, %b) : (tensor<8x5xf64>, tensor<5x16xf64>) -> tensor<8x16xf64>
  %r = mhlo.negate %p : tensor<8x16xf64>
  return %r : tensor<8x16xf64>
}

// What the native engine hands to `vector` stays one nest, for BLAS.
// CHECK-LABEL: @complex
// CHECK:       loop.nest (%arg2 < 9, %arg3 < 9) reduce (%arg4 < 9) {
func.func @complex(%a: tensor<9x9xcomplex<f32>>, %b: tensor<9x9xcomplex<f32>>) -> tensor<9x9xcomplex<f32>> {
  %r = "mhlo.dot"(%a, %b) : (tensor<9x9xcomplex<f32>>, tensor<9x9xcomplex<f32>>) -> tensor<9x9xcomplex<f32>>
  return %r : tensor<9x9xcomplex<f32>>
}
