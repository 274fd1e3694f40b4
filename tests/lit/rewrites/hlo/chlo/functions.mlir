// RUN: xhlo-opt %s --chlo-legalize-to-hlo --check-rewrites > %t
// RUN: FileCheck %s < %t
// RUN: not grep chlo %t

!f = tensor<4xf32>
!h = tensor<4xbf16>
!i = tensor<4xi64>
!p = tensor<4xi1>
!z = tensor<4xcomplex<f32>>

// CHECK-LABEL: @twins
// CHECK-NEXT: mhlo.acos %arg0
// CHECK-NEXT: mhlo.acosh %arg0
// CHECK-NEXT: mhlo.asin %arg0
// CHECK-NEXT: mhlo.asinh %arg0
// CHECK-NEXT: mhlo.atanh %arg0
// CHECK-NEXT: mhlo.cosh %arg0
// CHECK-NEXT: mhlo.erf %arg0
// CHECK-NEXT: mhlo.sinh %arg0
// CHECK-NEXT: mhlo.tan %arg0
// CHECK: mhlo.atan2 %arg0
// CHECK-NEXT: mhlo.multiply %arg0, %arg0
func.func @twins(%x: !f, %y: !f) -> (!f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f) {
  %0 = chlo.acos %x : !f -> !f
  %1 = chlo.acosh %x : !f -> !f
  %2 = chlo.asin %x : !f -> !f
  %3 = chlo.asinh %x : !f -> !f
  %4 = chlo.atanh %x : !f -> !f
  %5 = chlo.cosh %x : !f -> !f
  %6 = chlo.erf %x : !f -> !f
  %7 = chlo.sinh %x : !f -> !f
  %8 = chlo.tan %x : !f -> !f
  %9 = chlo.atan %x : !f -> !f
  %10 = chlo.square %x : !f -> !f
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f
}

// CHECK-LABEL: @special_functions
// CHECK-NEXT: mhlo.convert %arg0 : (tensor<4xbf16>) -> tensor<4xf32>
func.func @special_functions(%x: !h, %y: !h) -> (!h, !h, !h, !h, !h, !h, !h, !h) {
  %0 = chlo.erfc %x : !h -> !h
  %1 = chlo.erf_inv %x : !h -> !h
  %2 = chlo.lgamma %x : !h -> !h
  %3 = chlo.digamma %x : !h -> !h
  %4 = chlo.zeta %x, %y : !h, !h -> !h
  %5 = chlo.polygamma %x, %y : !h, !h -> !h
  %6 = chlo.bessel_i1e %x : !h -> !h
  %7 = chlo.next_after %x, %y : !h, !h -> !h
  return %0, %1, %2, %3, %4, %5, %6, %7 : !h, !h, !h, !h, !h, !h, !h, !h
}

// CHECK-LABEL: @infinities
// CHECK-COUNT-3: mhlo.compare EQ
func.func @infinities(%x: !f, %y: !f) -> (!p, !p, !p) {
  %0 = chlo.is_inf %x : !f -> !p
  %1 = chlo.is_neg_inf %x : !f -> !p
  %2 = chlo.is_pos_inf %x : !f -> !p
  return %0, %1, %2 : !p, !p, !p
}

// CHECK-LABEL: @complex
// CHECK: mhlo.negate
// CHECK: mhlo.log_plus_one
func.func @complex(%x: !z, %y: !z) -> (!z, !z) {
  %0 = chlo.conj %x : !z -> !z
  %1 = chlo.atan %x : !z -> !z
  return %0, %1 : !z, !z
}

// CHECK-LABEL: @high_half
// CHECK: mhlo.shift_right_arithmetic
func.func @high_half(%x: !i, %y: !i) -> (!i) {
  %0 = chlo.mulhi %x, %y : !i, !i -> !i
  return %0 : !i
}

// CHECK-LABEL: @broadcasts
// CHECK-NEXT: broadcast_dimensions = dense<0>
// CHECK-NEXT: mhlo.subtract %0, %arg1
// CHECK-NEXT: broadcast_dimensions = dense<1>
// CHECK-NEXT: mhlo.compare GT, %1, %2
// CHECK: mhlo.select
func.func @broadcasts(%x: !f, %y: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = chlo.broadcast_subtract %x, %y {broadcast_dimensions = array<i64: 0>} : (!f, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = chlo.broadcast_compare %0, %x {comparison_direction = #chlo<comparison_direction GT>} : (tensor<4x4xf32>, !f) -> tensor<4x4xi1>
  %c = chlo.constant dense<2.0> : tensor<f32>
  %2 = chlo.broadcast_select %1, %c, %y : (tensor<4x4xi1>, tensor<f32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}

// CHECK-LABEL: @unknown_sizes
// CHECK: mhlo.dynamic_broadcast_in_dim
// CHECK: mhlo.dynamic_broadcast_in_dim
// CHECK-NEXT: mhlo.add
func.func @unknown_sizes(%x: tensor<?x1xf32>, %y: tensor<?xf32>) -> tensor<?x?xf32> {
  %0 = chlo.broadcast_add %x, %y : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @others
// CHECK-NEXT: mhlo.constant dense<7> : tensor<4xi64>
// CHECK-NEXT: mhlo.topk(%arg0, k = 2)
func.func @others(%x: !f) -> (!i, tensor<2xi32>) {
  %0 = "chlo.constant_like"(%x) <{value = 7 : i64}> : (!f) -> !i
  %values, %indices = chlo.top_k(%x, k = 2) : !f -> (tensor<2xf32>, tensor<2xi32>)
  return %0, %indices : !i, tensor<2xi32>
}

// CHECK-LABEL: func.func @high_half_in_mhlo(
// CHECK: mhlo.multiply
// CHECK: mhlo.mulhi %arg1, %arg2
func.func @high_half_in_mhlo(%x: tensor<3xi16>, %y: tensor<*xi16>, %z: tensor<*xi16>) -> (tensor<3xi16>, tensor<*xi16>) {
  %0 = mhlo.mulhi %x, %x : tensor<3xi16>
  %1 = mhlo.mulhi %y, %z : tensor<*xi16>
  return %0, %1 : tensor<3xi16>, tensor<*xi16>
}
