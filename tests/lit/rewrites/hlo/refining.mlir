// RUN: xhlo-opt %s --xhlo-optimize --check-rewrites | FileCheck %s

// The sines are twins only once their operands are simplified, and cancel only once they are merged.
// CHECK-LABEL: @rules_and_cse_take_turns
// CHECK-NEXT: dense<0> : tensor<5xi32>
// CHECK-NEXT: return
func.func @rules_and_cse_take_turns(%x: tensor<5xf32>) -> tensor<5xi32> {
  %one = stablehlo.constant dense<1.0> : tensor<5xf32>
  %0 = stablehlo.multiply %x, %one : tensor<5xf32>
  %1 = stablehlo.sine %0 : tensor<5xf32>
  %2 = stablehlo.sine %x : tensor<5xf32>
  %3 = stablehlo.bitcast_convert %1 : (tensor<5xf32>) -> tensor<5xi32>
  %4 = stablehlo.bitcast_convert %2 : (tensor<5xf32>) -> tensor<5xi32>
  %5 = stablehlo.subtract %3, %4 : tensor<5xi32>
  return %5 : tensor<5xi32>
}

// CHECK-LABEL: @chlo_stays_whole
// CHECK-NEXT: %0 = chlo.erf_inv %arg0
// CHECK-NEXT: return %0
func.func @chlo_stays_whole(%x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = chlo.erf_inv %x : tensor<5xf32> -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: @iotas_are_read_but_not_written_out
// CHECK-NEXT: stablehlo.iota
// CHECK-NEXT: dense<45> : tensor<30xi32>
// CHECK-NEXT: return
func.func @iotas_are_read_but_not_written_out() -> (tensor<30x10xi32>, tensor<30xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.iota dim = 1 : tensor<30x10xi32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<30x10xi32>, tensor<i32>) -> tensor<30xi32>
  return %0, %1 : tensor<30x10xi32>, tensor<30xi32>
}

// CHECK-LABEL: @a_broadcast_reorders_for_nothing
// CHECK-NOT: transpose
// CHECK: return
func.func @a_broadcast_reorders_for_nothing(%x: tensor<3x4xf32>, %y: tensor<4x5x3xf32>, %z: tensor<6x7xf32>) -> (tensor<4x5x3xf32>, tensor<6x7xf32>) {
  %0 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<3x4xf32>) -> tensor<4x5x3xf32>
  %1 = stablehlo.add %0, %y : tensor<4x5x3xf32>
  %2 = stablehlo.transpose %z, dims = [1, 0] : (tensor<6x7xf32>) -> tensor<7x6xf32>
  %3 = stablehlo.sine %2 : tensor<7x6xf32>
  %4 = stablehlo.transpose %3, dims = [1, 0] : (tensor<7x6xf32>) -> tensor<6x7xf32>
  return %1, %4 : tensor<4x5x3xf32>, tensor<6x7xf32>
}
