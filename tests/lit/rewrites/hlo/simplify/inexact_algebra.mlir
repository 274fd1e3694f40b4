// RUN: xhlo-opt %s --mhlo-simplify --fast-math --check-rewrites | FileCheck %s

!f = tensor<4xf32>
!p = tensor<4xi1>
!z = tensor<4xcomplex<f32>>
!h = tensor<4xf16>

// CHECK-LABEL: @sums(
// CHECK-NEXT: %0 = mhlo.negate %arg0
// CHECK-NEXT: %1 = mhlo.subtract %arg0, %arg1
// CHECK-NEXT: %2 = mhlo.constant dense<3.000000e+00>
// CHECK-NEXT: %3 = mhlo.multiply %1, %2
// CHECK-NEXT: %4 = mhlo.constant dense<-3.000000e+00>
// CHECK-NEXT: %5 = mhlo.multiply %arg0, %4
// CHECK-NEXT: %6 = mhlo.constant dense<-2.000000e+00>
// CHECK-NEXT: %7 = mhlo.add %arg0, %6
// CHECK-NEXT: return %0, %3, %5, %7
func.func @sums(%x: !f, %y: !f) -> (!f, !f, !f, !f) {
  %0 = mhlo.add %x, %y : !f
  %1 = mhlo.subtract %y, %0 : !f
  %2 = mhlo.constant dense<3.0> : !f
  %3 = mhlo.multiply %x, %2 : !f
  %4 = mhlo.constant dense<-3.0> : !f
  %5 = mhlo.multiply %y, %4 : !f
  %6 = mhlo.add %3, %5 : !f
  %7 = mhlo.constant dense<4.0> : !f
  %8 = mhlo.multiply %x, %7 : !f
  %9 = mhlo.subtract %x, %8 : !f
  %10 = mhlo.constant dense<2.0> : !f
  %11 = mhlo.add %x, %10 : !f
  %12 = mhlo.constant dense<4.0> : !f
  %13 = mhlo.subtract %11, %12 : !f
  %14 = mhlo.constant dense<0.0> : !f
  %15 = mhlo.multiply %y, %14 : !f
  %16 = mhlo.add %13, %15 : !f
  return %1, %6, %9, %16 : !f, !f, !f, !f
}

// CHECK-LABEL: @products(
// CHECK-NEXT: %0 = mhlo.multiply %arg1, %arg2
// CHECK-NEXT: %1 = mhlo.divide %arg0, %0
// CHECK-NEXT: %2 = mhlo.sqrt %arg0
// CHECK-NEXT: %3 = mhlo.constant dense<1.000000e+00>
// CHECK-NEXT: %4 = mhlo.divide %3, %arg1
// CHECK-NEXT: %5 = mhlo.multiply %arg2, %arg2
// CHECK-NEXT: %6 = mhlo.multiply %5, %5
// CHECK-NEXT: return %1, %2, %4, %6, %arg1
func.func @products(%x: !f, %y: !f, %w: !f) -> (!f, !f, !f, !f, !f) {
  %0 = mhlo.divide %x, %y : !f
  %1 = mhlo.divide %0, %w : !f
  %2 = mhlo.constant dense<0.5> : !f
  %3 = mhlo.power %x, %2 : !f
  %4 = mhlo.constant dense<-1.0> : !f
  %5 = mhlo.power %y, %4 : !f
  %6 = mhlo.multiply %w, %w : !f
  %7 = mhlo.multiply %6, %w : !f
  %8 = mhlo.multiply %7, %w : !f
  %9 = mhlo.multiply %x, %y : !f
  %10 = mhlo.divide %9, %x : !f
  return %1, %3, %5, %8, %10 : !f, !f, !f, !f, !f
}

// The root of a square is not its base, and f16 would overflow.
// CHECK-LABEL: @products_that_stay(
// CHECK-NEXT: %0 = mhlo.multiply %arg0, %arg0
// CHECK-NEXT: %1 = mhlo.constant dense<2.500000e-01>
// CHECK-NEXT: %2 = mhlo.power %0, %1
// CHECK-NEXT: %3 = mhlo.divide %arg1, %arg2
// CHECK-NEXT: %4 = mhlo.divide %3, %arg2
// CHECK-NEXT: return %2, %4
func.func @products_that_stay(%x: !f, %h: !h, %g: !h) -> (!f, !h) {
  %0 = mhlo.multiply %x, %x : !f
  %1 = mhlo.constant dense<0.25> : !f
  %2 = mhlo.power %0, %1 : !f
  %3 = mhlo.divide %h, %g : !h
  %4 = mhlo.divide %3, %g : !h
  return %2, %4 : !f, !h
}

// CHECK-LABEL: @signs(
// CHECK-NEXT: %0 = mhlo.add %arg1, %arg2
// CHECK-NEXT: %1 = mhlo.divide %arg0, %0
// CHECK-NEXT: %2 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %3 = mhlo.compare NE, %arg0, %2
// CHECK-NEXT: %4 = mhlo.maximum %arg0, %arg1 {xhlo.ties = "second"}
// CHECK-NEXT: return %1, %3, %4
func.func @signs(%x: !f, %y: !f, %w: !f) -> (!f, !p, !f) {
  %0 = mhlo.negate %x : !f
  %1 = mhlo.negate %y : !f
  %2 = mhlo.subtract %1, %w : !f
  %3 = mhlo.divide %0, %2 : !f
  %4 = mhlo.abs %x : !f
  %5 = mhlo.constant dense<0.0> : !f
  %6 = mhlo.compare GT, %4, %5 : (!f, !f) -> !p
  %7 = mhlo.compare GT, %x, %y : (!f, !f) -> !p
  %8 = mhlo.select %7, %x, %y : !p, !f
  return %3, %6, %8 : !f, !p, !f
}

// CHECK-LABEL: @exponentials(
// CHECK-NEXT: %0 = mhlo.add %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.exponential %0
// CHECK-NEXT: %2 = mhlo.log %arg0
// CHECK-NEXT: %3 = mhlo.constant dense<-5.000000e-01>
// CHECK-NEXT: %4 = mhlo.multiply %2, %3
// CHECK-NEXT: %5 = mhlo.log_plus_one %arg0
// CHECK-NEXT: %6 = mhlo.exponential_minus_one %arg1
// CHECK-NEXT: %7 = mhlo.logistic %arg0
// CHECK-NEXT: %8 = mhlo.constant dense<-2.000000e+00>
// CHECK-NEXT: %9 = mhlo.multiply %arg0, %8
// CHECK-NEXT: %10 = mhlo.log %9
// CHECK-NEXT: return %1, %4, %5, %6, %7, %10
func.func @exponentials(%x: !f, %y: !f) -> (!f, !f, !f, !f, !f, !f) {
  %0 = mhlo.exponential %x : !f
  %1 = mhlo.exponential %y : !f
  %2 = mhlo.multiply %0, %1 : !f
  %3 = mhlo.rsqrt %x : !f
  %4 = mhlo.log %3 : !f
  %5 = mhlo.constant dense<1.0> : !f
  %6 = mhlo.add %5, %x : !f
  %7 = mhlo.log %6 : !f
  %8 = mhlo.exponential %y : !f
  %9 = mhlo.constant dense<1.0> : !f
  %10 = mhlo.subtract %8, %9 : !f
  %11 = mhlo.negate %x : !f
  %12 = mhlo.exponential %11 : !f
  %13 = mhlo.constant dense<1.0> : !f
  %14 = mhlo.add %13, %12 : !f
  %15 = mhlo.constant dense<1.0> : !f
  %16 = mhlo.divide %15, %14 : !f
  %17 = mhlo.constant dense<-2.0> : !f
  %18 = mhlo.multiply %x, %17 : !f
  %19 = mhlo.log %18 : !f
  return %2, %4, %7, %10, %16, %19 : !f, !f, !f, !f, !f, !f
}

// CHECK-LABEL: @real_numbers(
// CHECK-NEXT: %0 = mhlo.divide %arg0, %arg1
// CHECK-NEXT: %1 = mhlo.constant dense<0.000000e+00>
// CHECK-NEXT: %2 = mhlo.complex %0, %1
// CHECK-NEXT: %3 = mhlo.constant dense<(-2.000000e+00,-0.000000e+00)>
// CHECK-NEXT: %4 = mhlo.multiply %arg2, %3
// CHECK-NEXT: return %2, %arg2, %4
func.func @real_numbers(%x: !f, %y: !f, %z: !z) -> (!z, !z, !z) {
  %0 = mhlo.convert %x : (!f) -> !z
  %1 = mhlo.constant dense<0.0> : !f
  %2 = mhlo.complex %y, %1 : !z
  %3 = mhlo.divide %0, %2 : !z
  %4 = mhlo.constant dense<(1.0,0.0)> : !z
  %5 = mhlo.multiply %z, %4 : !z
  %6 = mhlo.constant dense<(2.0,0.0)> : !z
  %7 = mhlo.multiply %z, %6 : !z
  %8 = mhlo.negate %7 : !z
  return %3, %5, %8 : !z, !z, !z
}
