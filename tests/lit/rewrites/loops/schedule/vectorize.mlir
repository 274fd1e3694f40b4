// RUN: xhlo-opt %s -p 'xhlo-to-loops,loop-fuse-rows{l1-bytes=512 l2-bytes=1024},loop-vectorize{vector-bits=256}' --check-rewrites | filecheck %s

// Axes that are contiguous in every buffer become one.
// CHECK-LABEL: @elementwise
// CHECK:       loop.nest (%arg1 < 105 vector 8 unroll 2) {
func.func @elementwise(%x: tensor<3x5x7xf32>) -> tensor<3x5x7xf32> {
  %r = mhlo.negate %x : tensor<3x5x7xf32>
  return %r : tensor<3x5x7xf32>
}

// The vector axis is the store's, and the unrolled one the load's.
// CHECK-LABEL: @transpose
// CHECK:       loop.nest (%[[I:.*]] < 12 unroll 4, %[[J:.*]] < 20 vector 4) {
// CHECK-NEXT:    loop.load %arg0[%[[J]], %[[I]]]
func.func @transpose(%x: tensor<20x12xf64>) -> tensor<12x20xf64> {
  %r = stablehlo.transpose %x, dims = [1, 0] : (tensor<20x12xf64>) -> tensor<12x20xf64>
  return %r : tensor<12x20xf64>
}

// CHECK-LABEL: @column_sums
// CHECK:       loop.nest (%{{.*}} < 40 vector 8 unroll 4) reduce (%{{.*}} < 5) {
func.func @column_sums(%x: tensor<5x40xf32>, %start: tensor<f32>) -> tensor<40xf32> {
  %r = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0]
      : (tensor<5x40xf32>, tensor<f32>) -> tensor<40xf32>
  return %r : tensor<40xf32>
}

// The sums of a block of rows are used while those rows are in the cache.
// CHECK-LABEL: @rows
// CHECK:       loop.nest (%[[BLOCK:.*]] < 8) {
// CHECK-NEXT:    loop.alloc : memref<2xf32>
// CHECK:         loop.nest (%[[ROW:.*]] < 2) reduce (%[[K:.*]] < 24 vector 8 unroll 3) {
// CHECK-NEXT:      loop.load %arg0[%[[BLOCK]] * 2 + %[[ROW]], %[[K]]]
// CHECK:           arith.subf
func.func @rows(%x: tensor<16x24xf32>, %start: tensor<f32>) -> tensor<16x24xf32> {
  %sums = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [1]
      : (tensor<16x24xf32>, tensor<f32>) -> tensor<16xf32>
  %wide = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<16xf32>) -> tensor<16x24xf32>
  %r = stablehlo.subtract %x, %wide : tensor<16x24xf32>
  return %r : tensor<16x24xf32>
}

// Here each row needs the sums of all the rows, so nothing is fused.
// CHECK-LABEL: @not_rows
// CHECK:       loop.nest (%{{.*}} < 16, %{{.*}} < 16 vector 8 unroll 2) {
// CHECK:         arith.subf
func.func @not_rows(%x: tensor<16x16xf32>, %start: tensor<f32>) -> tensor<16x16xf32> {
  %sums = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [1]
      : (tensor<16x16xf32>, tensor<f32>) -> tensor<16xf32>
  %wide = stablehlo.broadcast_in_dim %sums, dims = [1] : (tensor<16xf32>) -> tensor<16x16xf32>
  %r = stablehlo.subtract %x, %wide : tensor<16x16xf32>
  return %r : tensor<16x16xf32>
}
