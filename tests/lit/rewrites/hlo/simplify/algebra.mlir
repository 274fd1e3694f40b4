// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

!f = tensor<4xf32>
!i = tensor<4xi32>
!p = tensor<4xi1>
!z = tensor<4xcomplex<f32>>
!h = tensor<4xf16>
!b = tensor<4xi8>
!s = tensor<i1>

// CHECK-LABEL: @negations(
// CHECK-NEXT: %0 = mhlo.subtract %arg1, %arg0
// CHECK-NEXT: %1 = mhlo.constant dense<-3.000000e+00>
// CHECK-NEXT: %2 = mhlo.multiply %arg0, %1
// CHECK-NEXT: %3 = mhlo.divide %arg0, %arg1
// CHECK-NEXT: %4 = mhlo.multiply %arg0, %arg1
// CHECK-NEXT: %5 = mhlo.add %arg2, %4
// CHECK-NEXT: %6 = mhlo.abs %arg0
// CHECK-NEXT: return %0, %2, %3, %5, %6, %arg0
func.func @negations(%x: !f, %y: !f, %w: !f) -> (!f, !f, !f, !f, !f, !f) {
  %0 = mhlo.constant dense<-1.0> : !f
  %1 = mhlo.multiply %x, %0 : !f
  %2 = mhlo.add %y, %1 : !f
  %3 = mhlo.constant dense<3.0> : !f
  %4 = mhlo.multiply %x, %3 : !f
  %5 = mhlo.negate %4 : !f
  %6 = mhlo.negate %x : !f
  %7 = mhlo.negate %y : !f
  %8 = mhlo.divide %6, %7 : !f
  %9 = mhlo.negate %x : !f
  %10 = mhlo.multiply %9, %y : !f
  %11 = mhlo.subtract %w, %10 : !f
  %12 = mhlo.negate %x : !f
  %13 = mhlo.abs %12 : !f
  %14 = mhlo.sign %x : !f
  %15 = mhlo.abs %x : !f
  %16 = mhlo.multiply %14, %15 : !f
  return %2, %5, %8, %11, %13, %16 : !f, !f, !f, !f, !f, !f
}

// The least integer is its own negation, and 0 - 0 is not -0.
// CHECK-LABEL: @negations_that_stay(
// CHECK-NEXT: %0 = mhlo.negate %arg0
// CHECK-NEXT: %1 = mhlo.negate %arg1
// CHECK-NEXT: %2 = mhlo.divide %0, %1
// CHECK-NEXT: %3 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %4 = mhlo.subtract %3, %arg2
// CHECK-NEXT: return %2, %4
func.func @negations_that_stay(%i: !i, %j: !i, %x: !f) -> (!i, !f) {
  %0 = mhlo.negate %i : !i
  %1 = mhlo.negate %j : !i
  %2 = mhlo.divide %0, %1 : !i
  %3 = mhlo.constant dense<0.0> : !f
  %4 = mhlo.subtract %3, %x : !f
  return %2, %4 : !i, !f
}

// CHECK-LABEL: @constants(
// CHECK-NEXT: %0 = mhlo.constant dense<[-3, 0, 2, 4]>
// CHECK-NEXT: %1 = mhlo.add %arg0, %0
// CHECK-NEXT: %2 = mhlo.constant dense<[2.500000e+00, 2.500000e+00, 3.000000e+00, 4.000000e+00]>
// CHECK-NEXT: %3 = mhlo.maximum %arg1, %2
// CHECK-NEXT: %4 = mhlo.constant dense<1.000000e+01>
// CHECK-NEXT: %5 = mhlo.multiply %arg1, %4
// CHECK-NEXT: %6 = mhlo.constant dense<15>
// CHECK-NEXT: %7 = mhlo.divide %arg0, %6
// CHECK-NEXT: %8 = mhlo.constant dense<1.000000e+00>
// CHECK-NEXT: return %1, %3, %5, %7, %8
func.func @constants(%i: !i, %x: !f) -> (!i, !f, !f, !i, !f) {
  %0 = mhlo.constant dense<[1, 2, 3, 4]> : !i
  %1 = mhlo.add %i, %0 : !i
  %2 = mhlo.constant dense<[4, 2, 1, 0]> : !i
  %3 = mhlo.subtract %1, %2 : !i
  %4 = mhlo.constant dense<[1.0, 2.0, 3.0, 4.0]> : !f
  %5 = mhlo.maximum %x, %4 : !f
  %6 = mhlo.constant dense<2.5> : !f
  %7 = mhlo.maximum %5, %6 : !f
  %8 = mhlo.constant dense<5.0> : !f
  %9 = mhlo.multiply %x, %8 : !f
  %10 = mhlo.constant dense<2.0> : !f
  %11 = mhlo.multiply %9, %10 : !f
  %12 = mhlo.constant dense<3> : !i
  %13 = mhlo.divide %i, %12 : !i
  %14 = mhlo.constant dense<5> : !i
  %15 = mhlo.divide %13, %14 : !i
  %16 = mhlo.constant dense<0.0> : !f
  %17 = mhlo.power %x, %16 : !f
  return %3, %7, %11, %15, %17 : !i, !f, !f, !i, !f
}

// Halving a subnormal rounds it, and so does a product with 1.5.
// CHECK-LABEL: @constants_that_round(
// CHECK-NEXT: %0 = mhlo.constant dense<5.000000e-01>
// CHECK-NEXT: %1 = mhlo.multiply %arg0, %0
// CHECK-NEXT: %2 = mhlo.constant dense<2.500000e-01>
// CHECK-NEXT: %3 = mhlo.multiply %1, %2
// CHECK-NEXT: %4 = mhlo.constant dense<1.500000e+00>
// CHECK-NEXT: %5 = mhlo.multiply %arg0, %4
// CHECK-NEXT: %6 = mhlo.constant dense<2.000000e+00>
// CHECK-NEXT: %7 = mhlo.multiply %5, %6
// CHECK-NEXT: return %3, %7
func.func @constants_that_round(%x: !f) -> (!f, !f) {
  %0 = mhlo.constant dense<0.5> : !f
  %1 = mhlo.multiply %x, %0 : !f
  %2 = mhlo.constant dense<0.25> : !f
  %3 = mhlo.multiply %1, %2 : !f
  %4 = mhlo.constant dense<1.5> : !f
  %5 = mhlo.multiply %x, %4 : !f
  %6 = mhlo.constant dense<2.0> : !f
  %7 = mhlo.multiply %5, %6 : !f
  return %3, %7 : !f, !f
}

// CHECK-LABEL: @integer_sums(
// CHECK-NEXT: %0 = mhlo.subtract %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.constant dense<7>
// CHECK-NEXT: %2 = mhlo.multiply %0, %1
// CHECK-NEXT: %3 = mhlo.subtract %arg0, %arg1
// CHECK-NEXT: %4 = mhlo.multiply %3, %arg2
// CHECK-NEXT: %5 = mhlo.multiply %arg2, %arg2
// CHECK-NEXT: %6 = mhlo.multiply %5, %5
// CHECK-NEXT: return %arg0, %2, %4, %6
func.func @integer_sums(%i: !i, %j: !i, %k: !i) -> (!i, !i, !i, !i) {
  %0 = mhlo.add %i, %j : !i
  %1 = mhlo.subtract %0, %j : !i
  %2 = mhlo.constant dense<7> : !i
  %3 = mhlo.multiply %i, %2 : !i
  %4 = mhlo.constant dense<-7> : !i
  %5 = mhlo.multiply %j, %4 : !i
  %6 = mhlo.add %3, %5 : !i
  %7 = mhlo.multiply %i, %k : !i
  %8 = mhlo.multiply %j, %k : !i
  %9 = mhlo.subtract %7, %8 : !i
  %10 = mhlo.constant dense<4> : !i
  %11 = mhlo.power %k, %10 : !i
  return %1, %6, %9, %11 : !i, !i, !i, !i
}

// CHECK-LABEL: @bounds(
// CHECK-NEXT: %0 = mhlo.multiply %arg0, %arg0
// CHECK-NEXT: %1 = mhlo.exponential %arg0
// CHECK-NEXT: %2 = mhlo.constant dense<-2>
// CHECK-NEXT: %3 = mhlo.constant dense<7>
// CHECK-NEXT: %4 = mhlo.and %arg1, %3
// CHECK-NEXT: %5 = mhlo.constant dense<3>
// CHECK-NEXT: %6 = mhlo.and %arg1, %5
// CHECK-NEXT: %7 = mhlo.constant dense<255>
// CHECK-NEXT: %8 = mhlo.and %arg1, %7
// CHECK-NEXT: %9 = mhlo.constant dense<3>
// CHECK-NEXT: %10 = mhlo.shift_right_logical %8, %9
// CHECK-NEXT: %11 = mhlo.exponential %arg0
// CHECK-NEXT: return %0, %1, %2, %4, %6, %10, %11
func.func @bounds(%x: !f, %i: !i, %b: !b) -> (!f, !f, !i, !i, !i, !i, !f) {
  %0 = mhlo.multiply %x, %x : !f
  %1 = mhlo.abs %0 : !f
  %2 = mhlo.exponential %x : !f
  %3 = mhlo.constant dense<-1.0> : !f
  %4 = mhlo.maximum %2, %3 : !f
  %5 = mhlo.constant dense<7> : !i
  %6 = mhlo.and %i, %5 : !i
  %7 = mhlo.constant dense<-2> : !i
  %8 = mhlo.minimum %6, %7 : !i
  %9 = mhlo.constant dense<7> : !i
  %10 = mhlo.and %i, %9 : !i
  %11 = mhlo.constant dense<0> : tensor<i32>
  %12 = mhlo.constant dense<9> : tensor<i32>
  %13 = mhlo.clamp %11, %10, %12 : (tensor<i32>, !i, tensor<i32>) -> !i
  %14 = mhlo.constant dense<3> : !i
  %15 = mhlo.and %i, %14 : !i
  %16 = mhlo.constant dense<5> : !i
  %17 = mhlo.remainder %15, %16 : !i
  %18 = mhlo.constant dense<255> : !i
  %19 = mhlo.and %i, %18 : !i
  %20 = mhlo.constant dense<8> : !i
  %21 = mhlo.divide %19, %20 : !i
  %22 = mhlo.exponential %x : !f
  %23 = mhlo.constant dense<0.0> : !f
  %24 = mhlo.add %22, %23 : !f
  return %1, %4, %8, %13, %17, %21, %24 : !f, !f, !i, !i, !i, !i, !f
}

// abs keeps the least integer, the sum wraps, and the mark gives a tie to the constant.
// CHECK-LABEL: @bounds_that_may_be_passed(
// CHECK-NEXT: %0 = mhlo.abs %arg1
// CHECK-NEXT: %1 = mhlo.constant dense<0>
// CHECK-NEXT: %2 = mhlo.maximum %0, %1
// CHECK-NEXT: %3 = mhlo.constant dense<127>
// CHECK-NEXT: %4 = mhlo.and %arg2, %3
// CHECK-NEXT: %5 = mhlo.constant dense<1>
// CHECK-NEXT: %6 = mhlo.add %4, %5
// CHECK-NEXT: %7 = mhlo.abs %6
// CHECK-NEXT: %8 = mhlo.abs %arg0
// CHECK-NEXT: %9 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %10 = mhlo.maximum %8, %9 {xhlo.ties = "second"}
// CHECK-NEXT: %11 = mhlo.constant dense<8>
// CHECK-NEXT: %12 = mhlo.divide %arg1, %11
// CHECK-NEXT: return %2, %7, %10, %12
func.func @bounds_that_may_be_passed(%x: !f, %i: !i, %b: !b) -> (!i, !b, !f, !i) {
  %0 = mhlo.abs %i : !i
  %1 = mhlo.constant dense<0> : !i
  %2 = mhlo.maximum %0, %1 : !i
  %3 = mhlo.constant dense<127> : !b
  %4 = mhlo.and %b, %3 : !b
  %5 = mhlo.constant dense<1> : !b
  %6 = mhlo.add %4, %5 : !b
  %7 = mhlo.abs %6 : !b
  %8 = mhlo.abs %x : !f
  %9 = mhlo.constant dense<0.0> : !f
  %10 = mhlo.maximum %8, %9 {xhlo.ties = "second"} : !f
  %11 = mhlo.constant dense<8> : !i
  %12 = mhlo.divide %i, %11 : !i
  return %2, %7, %10, %12 : !i, !b, !f, !i
}

// CHECK-LABEL: @clamps(
// CHECK-NEXT: %0 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %1 = mhlo.constant dense<6.000000e+00>
// CHECK-NEXT: %2 = mhlo.clamp %0, %arg0, %1
// CHECK-NEXT: %3 = mhlo.constant dense<6.000000e+00>
// CHECK-NEXT: %4 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %5 = mhlo.clamp %4, %arg1, %3
// CHECK-NEXT: return %2, %5
func.func @clamps(%x: !f, %y: !f) -> (!f, !f) {
  %0 = mhlo.constant dense<0.0> : !f
  %1 = mhlo.maximum %x, %0 : !f
  %2 = mhlo.constant dense<6.0> : !f
  %3 = mhlo.minimum %1, %2 : !f
  %4 = mhlo.constant dense<6.0> : !f
  %5 = mhlo.minimum %y, %4 : !f
  %6 = mhlo.constant dense<0.0> : !f
  %7 = mhlo.maximum %5, %6 : !f
  return %3, %7 : !f, !f
}

// CHECK-LABEL: @comparisons(
// CHECK-NEXT: %0 = mhlo.compare GT, %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.constant dense<7>
// CHECK-NEXT: %2 = mhlo.and %arg2, %1
// CHECK-NEXT: %3 = mhlo.constant dense<2>
// CHECK-NEXT: %4 = mhlo.compare LT, %2, %3
// CHECK-NEXT: %5 = mhlo.compare EQ, %arg2, %arg3
// CHECK-NEXT: %6 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %7 = mhlo.compare EQ, %arg0, %6
// CHECK-NEXT: %8 = mhlo.constant dense<3.000000e+00>
// CHECK-NEXT: %9 = mhlo.minimum %arg1, %8
// CHECK-NEXT: %10 = mhlo.compare LT, %arg0, %9
// CHECK-NEXT: return %0, %4, %5, %7, %10
func.func @comparisons(%x: !f, %y: !f, %i: !i, %j: !i) -> (!p, !p, !p, !p, !p) {
  %0 = mhlo.negate %x : !f
  %1 = mhlo.negate %y : !f
  %2 = mhlo.compare LT, %0, %1 : (!f, !f) -> !p
  %3 = mhlo.constant dense<7> : !i
  %4 = mhlo.and %i, %3 : !i
  %5 = mhlo.constant dense<3> : !i
  %6 = mhlo.add %4, %5 : !i
  %7 = mhlo.constant dense<5> : !i
  %8 = mhlo.compare LT, %6, %7 : (!i, !i) -> !p
  %9 = mhlo.subtract %i, %j : !i
  %10 = mhlo.constant dense<0> : !i
  %11 = mhlo.compare EQ, %9, %10 : (!i, !i) -> !p
  %12 = mhlo.abs %x : !f
  %13 = mhlo.constant dense<0.0> : !f
  %14 = mhlo.compare EQ, %12, %13 : (!f, !f) -> !p
  %15 = mhlo.compare LT, %x, %y : (!f, !f) -> !p
  %16 = mhlo.constant dense<3.0> : !f
  %17 = mhlo.compare LT, %x, %16 : (!f, !f) -> !p
  %18 = mhlo.and %15, %17 : !p
  return %2, %8, %11, %14, %18 : !p, !p, !p, !p, !p
}

// CHECK-LABEL: @comparisons_that_may_wrap(
// CHECK-NEXT: %0 = mhlo.constant dense<3>
// CHECK-NEXT: %1 = mhlo.add %arg0, %0
// CHECK-NEXT: %2 = mhlo.constant dense<5>
// CHECK-NEXT: %3 = mhlo.compare LT, %1, %2
// CHECK-NEXT: %4 = mhlo.negate %arg0
// CHECK-NEXT: %5 = mhlo.negate %arg1
// CHECK-NEXT: %6 = mhlo.compare LT, %4, %5
// CHECK-NEXT: %7 = mhlo.subtract %arg0, %arg1
// CHECK-NEXT: %8 = mhlo.constant dense<0>
// CHECK-NEXT: %9 = mhlo.compare LT, %7, %8
// CHECK-NEXT: return %3, %6, %9
func.func @comparisons_that_may_wrap(%i: !i, %j: !i) -> (!p, !p, !p) {
  %0 = mhlo.constant dense<3> : !i
  %1 = mhlo.add %i, %0 : !i
  %2 = mhlo.constant dense<5> : !i
  %3 = mhlo.compare LT, %1, %2 : (!i, !i) -> !p
  %4 = mhlo.negate %i : !i
  %5 = mhlo.negate %j : !i
  %6 = mhlo.compare LT, %4, %5 : (!i, !i) -> !p
  %7 = mhlo.subtract %i, %j : !i
  %8 = mhlo.constant dense<0> : !i
  %9 = mhlo.compare LT, %7, %8 : (!i, !i) -> !p
  return %3, %6, %9 : !p, !p, !p
}

// A NaN on the left of the last would be lost.
// CHECK-LABEL: @extremes(
// CHECK-NEXT: %0 = mhlo.maximum %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %2 = mhlo.minimum %1, %arg2 {xhlo.ties = "second"}
// CHECK-NEXT: %3 = mhlo.abs %arg0
// CHECK-NEXT: %4 = mhlo.constant dense<1.000000e+00>
// CHECK-NEXT: %5 = mhlo.compare GT, %arg2, %4
// CHECK-NEXT: %6 = mhlo.constant dense<1.000000e+00>
// CHECK-NEXT: %7 = mhlo.select %5, %arg2, %6
// CHECK-NEXT: return %0, %2, %arg1, %3, %7
func.func @extremes(%i: !i, %j: !i, %x: !f) -> (!i, !f, !i, !i, !f) {
  %0 = mhlo.compare GE, %i, %j : (!i, !i) -> !p
  %1 = mhlo.select %0, %i, %j : !p, !i
  %2 = mhlo.constant dense<0.0> : !f
  %3 = mhlo.compare GT, %x, %2 : (!f, !f) -> !p
  %4 = mhlo.constant dense<0.0> : !f
  %5 = mhlo.select %3, %4, %x : !p, !f
  %6 = mhlo.compare EQ, %i, %j : (!i, !i) -> !p
  %7 = mhlo.select %6, %i, %j : !p, !i
  %8 = mhlo.constant dense<0> : !i
  %9 = mhlo.compare LT, %i, %8 : (!i, !i) -> !p
  %10 = mhlo.negate %i : !i
  %11 = mhlo.select %9, %10, %i : !p, !i
  %12 = mhlo.constant dense<1.0> : !f
  %13 = mhlo.compare GT, %x, %12 : (!f, !f) -> !p
  %14 = mhlo.constant dense<1.0> : !f
  %15 = mhlo.select %13, %x, %14 : !p, !f
  return %1, %5, %7, %11, %15 : !i, !f, !i, !i, !f
}

// It is exact only because of where the first operand comes from.
// CHECK-LABEL: @extreme_by_bounds(
// CHECK-NEXT: %0 = mhlo.convert %arg0
// CHECK-NEXT: %1 = mhlo.exponential %0
// CHECK-NEXT: %2 = mhlo.constant dense<1.000000e+00>
// CHECK-NEXT: %3 = mhlo.add %1, %2
// CHECK-NEXT: %4 = mhlo.minimum %3, %arg1 {xhlo.ties = "first"}
// CHECK-NEXT: return %4
func.func @extreme_by_bounds(%i: !i, %x: !f) -> !f {
  %0 = mhlo.convert %i : (!i) -> !f
  %1 = mhlo.exponential %0 : !f
  %2 = mhlo.constant dense<1.0> : !f
  %3 = mhlo.add %1, %2 : !f
  %4 = mhlo.compare LE, %3, %x : (!f, !f) -> !p
  %5 = mhlo.select %4, %3, %x : !p, !f
  return %5 : !f
}

// CHECK-LABEL: @across_selects(
// CHECK-NEXT: %0 = mhlo.add %arg1, %arg2
// CHECK-NEXT: %1 = mhlo.select %arg0, %arg3, %arg4
// CHECK-NEXT: %2 = mhlo.select %arg0, %arg1, %arg2
// CHECK-NEXT: %3 = mhlo.exponential %2
// CHECK-NEXT: %4 = mhlo.constant dense<3>
// CHECK-NEXT: %5 = mhlo.constant dense<6>
// CHECK-NEXT: %6 = mhlo.select %arg0, %4, %5
// CHECK-NEXT: %7 = mhlo.select %arg5, %arg1, %arg2
// CHECK-NEXT: return %0, %1, %3, %6, %7
func.func @across_selects(%p: !p, %x: !f, %y: !f, %i: !i, %j: !i, %s: !s) -> (!f, !i, !f, !i, !f) {
  %0 = mhlo.select %p, %x, %y : !p, !f
  %1 = mhlo.select %p, %y, %x : !p, !f
  %2 = mhlo.add %0, %1 : !f
  %3 = mhlo.constant dense<0> : !i
  %4 = mhlo.select %p, %i, %3 : !p, !i
  %5 = mhlo.constant dense<0> : !i
  %6 = mhlo.select %p, %5, %j : !p, !i
  %7 = mhlo.add %4, %6 : !i
  %8 = mhlo.exponential %x : !f
  %9 = mhlo.exponential %y : !f
  %10 = mhlo.select %p, %8, %9 : !p, !f
  %11 = mhlo.constant dense<1> : !i
  %12 = mhlo.constant dense<2> : !i
  %13 = mhlo.select %p, %11, %12 : !p, !i
  %14 = mhlo.constant dense<3> : !i
  %15 = mhlo.multiply %13, %14 : !i
  %16 = "mhlo.broadcast_in_dim"(%s) <{broadcast_dimensions = dense<> : tensor<0xi64>}> : (!s) -> !p
  %17 = mhlo.select %16, %x, %y : !p, !f
  return %2, %7, %10, %15, %17 : !f, !i, !f, !i, !f
}

// CHECK-LABEL: @logic(
// CHECK-NEXT: %0 = mhlo.compare LE, %arg2, %arg3
// CHECK-NEXT: %1 = mhlo.or %arg4, %arg5
// CHECK-NEXT: %2 = mhlo.not %1
// CHECK-NEXT: %3 = mhlo.compare LT, %arg2, %arg3
// CHECK-NEXT: %4 = mhlo.compare GE, %arg2, %arg3
// CHECK-NEXT: %5 = mhlo.or %3, %4
// CHECK-NEXT: return %arg0, %arg0, %0, %2, %5
func.func @logic(%i: !i, %j: !i, %x: !f, %y: !f, %p: !p, %q: !p) -> (!i, !i, !p, !p, !p) {
  %0 = mhlo.or %i, %j : !i
  %1 = mhlo.and %i, %0 : !i
  %2 = mhlo.xor %i, %j : !i
  %3 = mhlo.xor %2, %j : !i
  %4 = mhlo.compare LT, %x, %y : (!f, !f) -> !p
  %5 = mhlo.compare EQ, %y, %x : (!f, !f) -> !p
  %6 = mhlo.or %4, %5 : !p
  %7 = mhlo.not %p : !p
  %8 = mhlo.not %q : !p
  %9 = mhlo.and %7, %8 : !p
  %10 = mhlo.compare LT, %x, %y : (!f, !f) -> !p
  %11 = mhlo.compare GE, %x, %y : (!f, !f) -> !p
  %12 = mhlo.or %10, %11 : !p
  return %1, %3, %6, %9, %12 : !i, !i, !p, !p, !p
}

// CHECK-LABEL: @nested_selects(
// CHECK-NEXT: %0 = mhlo.and %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.select %0, %arg2, %arg4
// CHECK-NEXT: %2 = mhlo.and %arg0, %arg1
// CHECK-NEXT: %3 = mhlo.select %arg0, %arg2, %arg3
// CHECK-NEXT: %4 = mhlo.select %2, %arg4, %3
// CHECK-NEXT: %5 = mhlo.select %arg1, %arg2, %arg3
// CHECK-NEXT: %6 = mhlo.select %arg0, %5, %arg4
// CHECK-NEXT: return %1, %4, %6
func.func @nested_selects(%p: !p, %q: !p, %x: !f, %y: !f, %w: !f) -> (!f, !f, !f) {
  %0 = mhlo.and %p, %q : !p
  %1 = mhlo.select %p, %x, %y : !p, !f
  %2 = mhlo.select %0, %1, %w : !p, !f
  %3 = mhlo.and %p, %q : !p
  %4 = mhlo.not %q : !p
  %5 = mhlo.and %p, %4 : !p
  %6 = mhlo.select %5, %x, %y : !p, !f
  %7 = mhlo.select %3, %w, %6 : !p, !f
  %8 = mhlo.select %q, %x, %y : !p, !f
  %9 = mhlo.select %p, %8, %w : !p, !f
  return %2, %7, %9 : !f, !f, !f
}

// CHECK-LABEL: @repeated_bounds(
// CHECK-NEXT: %0 = mhlo.maximum %arg1, %arg0
// CHECK-NEXT: %1 = mhlo.minimum %arg4, %arg5
// CHECK-NEXT: %2 = mhlo.compare LT, %arg3, %1
// CHECK-NEXT: %3 = mhlo.and %arg2, %2
// CHECK-NEXT: %4 = mhlo.compare NE, %arg3, %arg4
// CHECK-NEXT: %5 = mhlo.select %4, %arg1, %arg0
// CHECK-NEXT: return %0, %3, %4, %5
func.func @repeated_bounds(%x: !f, %y: !f, %p: !p, %i: !i, %j: !i, %k: !i) -> (!f, !p, !p, !f) {
  %0 = mhlo.maximum %x, %y : !f
  %1 = mhlo.maximum %0, %x : !f
  %2 = mhlo.compare LT, %i, %j : (!i, !i) -> !p
  %3 = mhlo.and %p, %2 : !p
  %4 = mhlo.compare LT, %i, %k : (!i, !i) -> !p
  %5 = mhlo.and %3, %4 : !p
  %6 = mhlo.compare NE, %i, %j : (!i, !i) -> !p
  %7 = mhlo.compare EQ, %i, %j : (!i, !i) -> !p
  %8 = mhlo.select %7, %x, %y : !p, !f
  return %1, %5, %6, %8 : !f, !p, !p, !f
}

// CHECK-LABEL: @complex_parts(
// CHECK-NEXT: %0 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %1 = mhlo.multiply %arg0, %arg1
// CHECK-NEXT: %2 = mhlo.multiply %0, %arg2
// CHECK-NEXT: %3 = mhlo.subtract %1, %2
// CHECK-NEXT: %4 = mhlo.subtract %arg0, %arg2
// CHECK-NEXT: %5 = mhlo.subtract %arg1, %arg0
// CHECK-NEXT: %6 = mhlo.complex %4, %5
// CHECK-NEXT: return %3, %6, %arg3
func.func @complex_parts(%x: !f, %y: !f, %w: !f, %z: !z) -> (!f, !z, !z) {
  %0 = mhlo.convert %x : (!f) -> !z
  %1 = mhlo.complex %y, %w : !z
  %2 = mhlo.multiply %0, %1 : !z
  %3 = mhlo.real %2 : (!z) -> !f
  %4 = mhlo.complex %x, %y : !z
  %5 = mhlo.complex %w, %x : !z
  %6 = mhlo.subtract %4, %5 : !z
  %7 = chlo.conj %z : !z -> !z
  %8 = chlo.conj %7 : !z -> !z
  return %3, %6, %8 : !f, !z, !z
}

// CHECK-LABEL: @parts_that_stay(
// CHECK-NEXT: %0 = mhlo.multiply %arg0, %arg0
// CHECK-NEXT: %1 = mhlo.real %0
// CHECK-NEXT: %2 = mhlo.floor %arg1
// CHECK-NEXT: return %1, %2
func.func @parts_that_stay(%z: !z, %x: !f) -> (!f, !f) {
  %0 = mhlo.multiply %z, %z : !z
  %1 = mhlo.real %0 : (!z) -> !f
  %2 = mhlo.floor %x : !f
  return %1, %2 : !f, !f
}

// CHECK-LABEL: @widths(
// CHECK-NEXT: %0 = mhlo.compare LT, %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.multiply %arg0, %arg1
// CHECK-NEXT: %2 = mhlo.constant dense<1>
// CHECK-NEXT: %3 = mhlo.compare LT, %arg2, %2
// CHECK-NEXT: %4 = mhlo.convert %arg2
// CHECK-NEXT: return %0, %1, %arg3, %3, %4
func.func @widths(%h: !h, %g: !h, %b: !b, %p: !p) -> (!p, !h, !p, !p, !f) {
  %0 = mhlo.convert %h : (!h) -> !f
  %1 = mhlo.convert %g : (!h) -> !f
  %2 = mhlo.compare LT, %0, %1 : (!f, !f) -> !p
  %3 = mhlo.convert %h : (!h) -> !f
  %4 = mhlo.convert %g : (!h) -> !f
  %5 = mhlo.multiply %3, %4 : !f
  %6 = mhlo.convert %5 : (!f) -> !h
  %7 = mhlo.convert %p : (!p) -> !i
  %8 = mhlo.constant dense<0> : !i
  %9 = mhlo.compare NE, %7, %8 : (!i, !i) -> !p
  %10 = mhlo.convert %b : (!b) -> !f
  %11 = mhlo.constant dense<0.5> : !f
  %12 = mhlo.compare LT, %10, %11 : (!f, !f) -> !p
  %13 = mhlo.convert %b : (!b) -> !f
  %14 = mhlo.floor %13 : !f
  return %2, %6, %9, %12, %14 : !p, !h, !p, !p, !f
}
