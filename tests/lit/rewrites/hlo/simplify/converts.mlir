// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

!h = tensor<4xf16>
!b = tensor<4xbf16>
!f = tensor<4xf32>
!d = tensor<4xf64>
!i = tensor<4xi32>
!z = tensor<4xcomplex<f32>>

// CHECK-LABEL: @round_trips
// CHECK-NEXT: return %arg0, %arg1, %arg1, %arg2
func.func @round_trips(%h: !h, %i: !i, %f: !f) -> (!h, !i, !i, !f) {
  %0 = mhlo.convert %h : (!h) -> !f
  %1 = mhlo.convert %0 : (!f) -> !h
  %2 = mhlo.convert %i : (!i) -> !d
  %3 = mhlo.convert %2 : (!d) -> !i
  %4 = mhlo.bitcast_convert %i : (!i) -> tensor<4x4xui8>
  %5 = mhlo.bitcast_convert %4 : (tensor<4x4xui8>) -> !i
  %6 = mhlo.convert %f : !f
  return %1, %3, %5, %6 : !h, !i, !i, !f
}

// In turn: rounding, a lost sign, lost digits, saturation, and a lost -0.0.
// CHECK-LABEL: @lossy_trips
// CHECK-COUNT-10: mhlo.convert
// CHECK-COUNT-2: mhlo.bitcast_convert
func.func @lossy_trips(%f: !f, %i: !i, %e: tensor<4xf4E2M1FN>) -> (!f, tensor<4xi64>, !i, tensor<4xi8>, !f, tensor<4x2x2xi8>) {
  %0 = mhlo.convert %f : (!f) -> !b
  %1 = mhlo.convert %0 : (!b) -> !f
  %2 = mhlo.convert %i : (!i) -> tensor<4xui32>
  %3 = mhlo.convert %2 : (tensor<4xui32>) -> tensor<4xi64>
  %4 = mhlo.convert %i : (!i) -> !f
  %5 = mhlo.convert %4 : (!f) -> !i
  %6 = mhlo.convert %i : (!i) -> !d
  %7 = mhlo.convert %6 : (!d) -> tensor<4xi8>
  %8 = mhlo.convert %e : (tensor<4xf4E2M1FN>) -> tensor<4xf8E4M3FNUZ>
  %9 = mhlo.convert %8 : (tensor<4xf8E4M3FNUZ>) -> !f
  %10 = mhlo.bitcast_convert %i : (!i) -> tensor<4x2xi16>
  %11 = mhlo.bitcast_convert %10 : (tensor<4x2xi16>) -> tensor<4x2x2xi8>
  return %1, %3, %5, %7, %9, %11 : !f, tensor<4xi64>, !i, tensor<4xi8>, !f, tensor<4x2x2xi8>
}

// CHECK-LABEL: @parts
// CHECK-NEXT: mhlo.real %arg2
// CHECK-NEXT: mhlo.imag %arg2
// CHECK-NEXT: mhlo.complex %1, %0
// CHECK-NEXT: return %arg1, %arg0, %arg2, %2
func.func @parts(%x: !f, %y: !f, %z: !z) -> (!f, !f, !z, !z) {
  %0 = mhlo.complex %x, %y : !z
  %1 = mhlo.imag %0 : (!z) -> !f
  %2 = mhlo.real %x : !f
  %re = mhlo.real %z : (!z) -> !f
  %im = mhlo.imag %z : (!z) -> !f
  %3 = mhlo.complex %re, %im : !z
  %4 = mhlo.complex %im, %re : !z
  return %1, %2, %3, %4 : !f, !f, !z, !z
}
