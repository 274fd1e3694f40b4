// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

!f = tensor<4xf32>
!i = tensor<4xi32>
!u = tensor<4xui8>
!z = tensor<4xcomplex<f32>>
!p = tensor<4xi1>

// CHECK-LABEL: @neutral_floats
// CHECK-NEXT: return %arg0
func.func @neutral_floats(%x: !f) -> !f {
  %zero = mhlo.constant dense<0.0> : !f
  %negative_zero = mhlo.constant dense<-0.0> : !f
  %one = mhlo.constant dense<1.0> : !f
  %least = mhlo.constant dense<0xFF800000> : !f
  %0 = mhlo.add %negative_zero, %x : !f
  %1 = mhlo.subtract %0, %zero : !f
  %2 = mhlo.multiply %one, %1 : !f
  %3 = mhlo.divide %2, %one : !f
  %4 = mhlo.power %3, %one : !f
  %5 = mhlo.maximum %least, %4 : !f
  %6 = mhlo.minimum %5, %5 : !f
  %7 = mhlo.negate %6 : !f
  %8 = mhlo.negate %7 : !f
  return %8 : !f
}

// CHECK-LABEL: @neutral_integers
// CHECK-NEXT: return %arg0
func.func @neutral_integers(%x: !u) -> !u {
  %zero = mhlo.constant dense<0> : !u
  %ones = mhlo.constant dense<255> : !u
  %0 = mhlo.add %x, %zero : !u
  %1 = mhlo.and %ones, %0 : !u
  %2 = mhlo.xor %1, %zero : !u
  %3 = mhlo.shift_left %2, %zero : !u
  %4 = mhlo.minimum %3, %ones : !u
  %5 = mhlo.not %4 : !u
  %6 = mhlo.not %5 : !u
  return %6 : !u
}

// CHECK-LABEL: @special_values_survive
// CHECK: mhlo.add %arg0
// CHECK-NEXT: mhlo.multiply %arg0
// CHECK-NEXT: mhlo.subtract %arg0, %arg0
// CHECK-NEXT: mhlo.subtract %0, %arg0
// CHECK-NEXT: mhlo.multiply %arg1
func.func @special_values_survive(%x: !f, %z: !z) -> (!f, !f, !f, !f, !z) {
  %zero = mhlo.constant dense<0.0> : !f
  %one = mhlo.constant dense<(1.0, 0.0)> : !z
  %0 = mhlo.add %x, %zero : !f
  %1 = mhlo.multiply %x, %zero : !f
  %2 = mhlo.subtract %x, %x : !f
  %3 = mhlo.subtract %zero, %x : !f
  %4 = mhlo.multiply %z, %one : !z
  return %0, %1, %2, %3, %4 : !f, !f, !f, !f, !z
}

// CHECK-LABEL: @absorbing
// CHECK-NEXT: mhlo.constant dense<0>
// CHECK-NEXT: mhlo.constant dense<0>
// CHECK-NEXT: return
func.func @absorbing(%x: !i) -> (!i, !i) {
  %zero = mhlo.constant dense<0> : !i
  %0 = mhlo.multiply %x, %zero : !i
  %1 = mhlo.subtract %x, %x : !i
  return %0, %1 : !i, !i
}

// CHECK-LABEL: @repeats
// CHECK-NEXT: mhlo.abs %arg0
// CHECK-NEXT: mhlo.floor %0
// CHECK-NEXT: mhlo.abs %1
// CHECK-NEXT: return
func.func @repeats(%x: !f) -> !f {
  %0 = mhlo.abs %x : !f
  %1 = mhlo.abs %0 : !f
  %2 = mhlo.floor %1 : !f
  %3 = mhlo.ceil %2 : !f
  %4 = mhlo.abs %3 : !f
  return %4 : !f
}

// CHECK-LABEL: @constants_wrap
// CHECK-NEXT: mhlo.constant dense<144>
// CHECK-NEXT: mhlo.add %arg0, %0
// CHECK-NEXT: return
func.func @constants_wrap(%x: !u) -> !u {
  %c = mhlo.constant dense<200> : !u
  %0 = mhlo.add %c, %x : !u
  %1 = mhlo.add %0, %c : !u
  return %1 : !u
}

// CHECK-LABEL: @cheaper_ops
// CHECK: %[[HALF:.*]] = mhlo.constant dense<5.000000e-01>
// CHECK-NEXT: mhlo.multiply %arg0, %[[HALF]]
// CHECK-NEXT: mhlo.multiply %arg0, %arg0
// CHECK-NEXT: mhlo.divide %arg0
// CHECK-NEXT: mhlo.power %arg0
// CHECK-NEXT: mhlo.add
// CHECK-NEXT: mhlo.add
func.func @cheaper_ops(%x: !f) -> (!f, !f, !f, !f) {
  %two = mhlo.constant dense<2.0> : !f
  %three = mhlo.constant dense<3.0> : !f
  %0 = mhlo.divide %x, %two : !f
  %1 = mhlo.power %x, %two : !f
  %2 = mhlo.divide %x, %three : !f
  %3 = mhlo.power %x, %three : !f
  %4 = mhlo.add %3, %three : !f
  %5 = mhlo.add %4, %three : !f
  return %0, %1, %2, %5 : !f, !f, !f, !f
}

// CHECK-LABEL: @selects
// CHECK-NEXT: mhlo.select %arg0, %arg2, %arg1
// CHECK-NEXT: mhlo.not %arg0
// CHECK-NEXT: return %arg2, %arg1, %0, %1
func.func @selects(%p: !p, %x: !f, %y: !f) -> (!f, !f, !f, !p) {
  %true = mhlo.constant dense<true> : !p
  %false = mhlo.constant dense<false> : !p
  %0 = mhlo.select %false, %x, %y : !p, !f
  %1 = mhlo.select %p, %x, %x : !p, !f
  %not = mhlo.not %p : !p
  %2 = mhlo.select %not, %x, %y : !p, !f
  %3 = mhlo.select %p, %false, %true : !p, !p
  return %0, %1, %2, %3 : !f, !f, !f, !p
}

// CHECK-LABEL: @known_comparisons
// CHECK-NEXT: dense<true>
// CHECK-NEXT: dense<false>
// CHECK-NEXT: dense<true>
// CHECK-NEXT: dense<false> : tensor<100xi1>
// CHECK-NEXT: mhlo.compare GE, %arg0, %arg1
// CHECK-NEXT: return
func.func @known_comparisons(%i: !u, %j: !u, %x: !f) -> (!p, !p, !p, tensor<100xi1>, !p) {
  %zero = mhlo.constant dense<0> : !u
  %0 = mhlo.compare EQ, %i, %i : (!u, !u) -> !p
  %1 = mhlo.compare LT, %x, %x : (!f, !f) -> !p
  %2 = mhlo.compare GE, %i, %zero : (!u, !u) -> !p
  %iota = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<100xi32>
  %size = mhlo.constant dense<100> : tensor<100xi32>
  %3 = mhlo.compare EQ, %iota, %size : (tensor<100xi32>, tensor<100xi32>) -> tensor<100xi1>
  %less = mhlo.compare LT, %i, %j : (!u, !u) -> !p
  %4 = mhlo.not %less : !p
  return %0, %1, %2, %3, %4 : !p, !p, !p, tensor<100xi1>, !p
}

// The iota wraps, and NaN is unordered.
// CHECK-LABEL: @unknown_comparisons
// CHECK: mhlo.compare EQ, %arg0, %arg0
// CHECK: mhlo.compare LT, %arg0, %arg1
// CHECK-NEXT: mhlo.not
// CHECK: mhlo.compare LT
func.func @unknown_comparisons(%x: !f, %y: !f) -> (!p, !p, tensor<200xi1>) {
  %0 = mhlo.compare EQ, %x, %x : (!f, !f) -> !p
  %less = mhlo.compare LT, %x, %y : (!f, !f) -> !p
  %1 = mhlo.not %less : !p
  %iota = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<200xi8>
  %zero = mhlo.constant dense<0> : tensor<200xi8>
  %2 = mhlo.compare LT, %iota, %zero : (tensor<200xi8>, tensor<200xi8>) -> tensor<200xi1>
  return %0, %1, %2 : !p, !p, tensor<200xi1>
}

// CHECK-LABEL: @distinct_operands
// CHECK-NEXT: mhlo.maximum %arg0, %arg1
func.func @distinct_operands(%x: !f, %y: !f) -> !f {
  %0 = mhlo.maximum %x, %y : !f
  return %0 : !f
}

// The predicate may be a scalar, which the result is not.
// CHECK-LABEL: @predicate_of_unknown_rank
// CHECK: mhlo.select
func.func @predicate_of_unknown_rank(%p: tensor<*xi1>) -> tensor<*xi1> {
  %true = mhlo.constant dense<true> : !p
  %false = mhlo.constant dense<false> : !p
  %0 = "mhlo.select"(%p, %true, %false) : (tensor<*xi1>, !p, !p) -> tensor<*xi1>
  return %0 : tensor<*xi1>
}
