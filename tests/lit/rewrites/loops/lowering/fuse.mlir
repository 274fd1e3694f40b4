// RUN: xhlo-opt %s --mhlo-fuse --allow-unregistered-dialect --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --mhlo-fuse --hlo-legalize-to-stablehlo --allow-unregistered-dialect --check-rewrites | FileCheck %s --check-prefix=STABLE

// STABLE-NOT: fusion
// STABLE: stablehlo.exponential
// STABLE-NOT: fusion

// CHECK-LABEL: func @chain
// CHECK-NEXT:    %0 = "mhlo.fusion"(%arg0) <{fusion_kind = #mhlo<fusion_kind kLoop>}> ({
// CHECK-NEXT:    ^bb0(%arg1: tensor<2x3x4xf32>):
// CHECK-NEXT:      mhlo.exponential %arg1
// CHECK-NEXT:      mhlo.transpose
// CHECK-NEXT:      mhlo.constant dense<2.0
// CHECK-NEXT:      mhlo.multiply
// CHECK-NEXT:      mhlo.return
// CHECK-NEXT:    })
// CHECK-NEXT:    return %0
func.func @chain(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %two = mhlo.constant dense<2.0> : tensor<3x4x2xf32>
  %0 = mhlo.exponential %x : tensor<2x3x4xf32>
  %1 = "mhlo.transpose"(%0) {permutation = dense<[1, 2, 0]> : tensor<3xi64>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %2 = mhlo.multiply %1, %two : tensor<3x4x2xf32>
  return %2 : tensor<3x4x2xf32>
}

// The subtraction is cheap, so both kernels compute it. The exponential is not, so it is stored.
// CHECK-LABEL: func @two_readers
// CHECK-NEXT:    %0 = mhlo.exponential %arg0
// CHECK-NEXT:    "mhlo.fusion"(%0) <{fusion_kind = #mhlo<fusion_kind kInput>}>
// CHECK:           mhlo.subtract
// CHECK:           mhlo.reduce
// CHECK:         "mhlo.fusion"(%0) <{fusion_kind = #mhlo<fusion_kind kLoop>}>
// CHECK:           mhlo.subtract
// CHECK-NEXT:      mhlo.sine
func.func @two_readers(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %zero = mhlo.constant dense<0.0> : tensor<f32>
  %one = mhlo.constant dense<1.0> : tensor<2x3xf32>
  %0 = mhlo.exponential %x : tensor<2x3xf32>
  %1 = mhlo.subtract %0, %one : tensor<2x3xf32>
  %2 = mhlo.reduce(%1 init: %zero) applies mhlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %3 = mhlo.sine %1 : tensor<2x3xf32>
  return %2, %3, %0 : tensor<2xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func @left_alone
// CHECK-NOT:     mhlo.fusion
func.func @left_alone(%x: tensor<?xf32>, %y: tensor<3xf32>, %z: tensor<0xf32>) -> (tensor<?xf32>, tensor<3xf32>, tensor<0xf32>) {
  %0 = mhlo.sine %x : tensor<?xf32>
  %1 = mhlo.sine %0 : tensor<?xf32>
  %2 = mhlo.sine %y : tensor<3xf32>
  %3 = "other.op"(%2) : (tensor<3xf32>) -> tensor<3xf32>
  %4 = mhlo.sine %3 : tensor<3xf32>
  %5 = mhlo.sine %z : tensor<0xf32>
  %6 = mhlo.sine %5 : tensor<0xf32>
  return %1, %4, %6 : tensor<?xf32>, tensor<3xf32>, tensor<0xf32>
}

// A loop's body is fused, and reads a value from around it out of a buffer. A reducer is not.
// CHECK-LABEL: func @regions
// CHECK-NEXT:    %[[OUTER:.*]] = mhlo.sine %arg0
// CHECK:         mhlo.while
// CHECK:         } do {
// CHECK-NEXT:      "mhlo.fusion"(%[[OUTER]], %{{.*}})
// CHECK:         reducer
// CHECK-NOT:       mhlo.fusion
func.func @regions(%x: tensor<3xf32>, %go: tensor<i1>) -> tensor<f32> {
  %outer = mhlo.sine %x : tensor<3xf32>
  %0:2 = mhlo.while(%y = %x, %again = %go) : tensor<3xf32>, tensor<i1>
  cond {
    mhlo.return %again : tensor<i1>
  } do {
    %1 = mhlo.multiply %outer, %y : tensor<3xf32>
    %2 = mhlo.exponential %1 : tensor<3xf32>
    %3 = mhlo.not %again : tensor<i1>
    mhlo.return %2, %3 : tensor<3xf32>, tensor<i1>
  }
  %zero = mhlo.constant dense<0.0> : tensor<f32>
  %4 = "mhlo.reduce"(%0#0, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %5 = mhlo.maximum %a, %b : tensor<f32>
    %6 = mhlo.abs %5 : tensor<f32>
    mhlo.return %6 : tensor<f32>
  }) {dimensions = dense<0> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  return %4 : tensor<f32>
}

// StableHLO has no fusions, so this is inlined when the spelling changes. It is not fused again.
// CHECK-LABEL: func @already_fused
// CHECK-COUNT-1: mhlo.fusion
// CHECK-NOT:     mhlo.fusion
func.func @already_fused(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "mhlo.fusion"(%x) ({
  ^bb0(%a: tensor<3xf32>):
    %1 = mhlo.sine %a : tensor<3xf32>
    %2 = mhlo.abs %1 : tensor<3xf32>
    mhlo.return %2 : tensor<3xf32>
  }) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
