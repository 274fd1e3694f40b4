// RUN: xhlo-opt %s --canonicalize --fast-math --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s --check-prefix=EXACT

!f = tensor<4xf32>

// CHECK-LABEL: @cancellations
// CHECK-NEXT: dense<0.000000e+00>
// CHECK-NEXT: return %arg0, %0
// EXACT-LABEL: @cancellations
// EXACT: mhlo.add
// EXACT-NEXT: mhlo.exponential
// EXACT-NEXT: mhlo.log
// EXACT-COUNT-2: mhlo.convert
// EXACT-NEXT: mhlo.subtract
func.func @cancellations(%x: !f) -> (!f, !f) {
  %zero = mhlo.constant dense<0.0> : !f
  %0 = mhlo.add %x, %zero : !f
  %1 = mhlo.exponential %0 : !f
  %2 = mhlo.log %1 : !f
  %3 = mhlo.convert %2 : (!f) -> tensor<4xf16>
  %4 = mhlo.convert %3 : (tensor<4xf16>) -> !f
  %5 = mhlo.subtract %x, %x : !f
  return %4, %5 : !f, !f
}

// CHECK-LABEL: @divisions
// CHECK-NEXT: dense<2.000000e+00>
// CHECK-NEXT: mhlo.multiply %arg0, %0
// CHECK-NEXT: mhlo.rsqrt %arg1
// CHECK-NEXT: mhlo.multiply %1, %2
// EXACT-LABEL: @divisions
// EXACT: mhlo.divide
// EXACT: mhlo.divide
func.func @divisions(%x: !f, %y: !f) -> !f {
  %five = mhlo.constant dense<5.0> : !f
  %ten = mhlo.constant dense<10.0> : !f
  %0 = mhlo.divide %x, %five : !f
  %1 = mhlo.multiply %0, %ten : !f
  %2 = mhlo.sqrt %y : !f
  %3 = mhlo.divide %1, %2 : !f
  return %3 : !f
}

// CHECK-LABEL: @other_operands
// CHECK-NEXT: mhlo.subtract %arg0, %arg1
// CHECK-NEXT: mhlo.cbrt %arg1
// CHECK-NEXT: mhlo.divide %0, %1
// EXACT-LABEL: @other_operands
func.func @other_operands(%x: !f, %y: !f) -> !f {
  %0 = mhlo.subtract %x, %y : !f
  %1 = mhlo.cbrt %y : !f
  %2 = mhlo.divide %0, %1 : !f
  return %2 : !f
}
