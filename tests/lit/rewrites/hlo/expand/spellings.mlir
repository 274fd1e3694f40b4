// RUN: xhlo-opt %s --hlo-legalize-to-stablehlo --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --hlo-legalize-to-stablehlo --stablehlo-legalize-to-hlo --check-rewrites | FileCheck %s --check-prefix=BACK

func.func @main(%x: tensor<5xf32>) -> tensor<2xf32> {
  // CHECK: %0 = stablehlo.negate %arg0
  // CHECK-NEXT: %1 = stablehlo.custom_call @mhlo.erf(%0) {mhlo.attributes = {}, mhlo.version = 1 : i64}
  // CHECK-NEXT: %2:2 = stablehlo.custom_call @mhlo.topk(%1) {mhlo.attributes = {k = 2 : i64, largest = true}, mhlo.version = 1 : i64}
  // BACK: %0 = mhlo.negate %arg0
  // BACK-NEXT: %1 = mhlo.erf %0
  // BACK-NEXT: mhlo.topk(%1, k = 2)
  // BACK-NEXT: mhlo.custom_call @mystery
  %0 = mhlo.copy %x : tensor<5xf32>
  %1 = mhlo.negate %0 : tensor<5xf32>
  %2 = mhlo.erf %1 : tensor<5xf32>
  %3:2 = mhlo.topk(%2, k = 2) : tensor<5xf32> -> (tensor<2xf32>, tensor<2xi32>)
  mhlo.custom_call @mystery() : () -> ()
  return %3#0 : tensor<2xf32>
}

func.func @typed_config(%a: tensor<2x2xf32>, %b: tensor<2x1xf32>) -> tensor<2x1xf32> {
  // CHECK: @lapack_strsm_ffi(%arg0, %arg1) {mhlo.backend_config = {diag
  // BACK: @lapack_strsm_ffi(%arg0, %arg1) {api_version = 4 : i32, backend_config = {diag
  %0 = mhlo.custom_call @lapack_strsm_ffi(%a, %b) {mhlo.backend_config = {diag = 85 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}} : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}

!q = tensor<4x!quant.uniform<i8:f32, 0.5>>

// CHECK-LABEL: @quantized
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: stablehlo.custom_call @mystery(%0)
// BACK-LABEL: @quantized
// BACK-NEXT: mhlo.negate
// BACK-NEXT: mhlo.custom_call @mystery(%0) {{.*}}api_version = 4
func.func @quantized(%x: !q) -> !q {
  %0 = "mhlo.fusion"(%x) <{fusion_kind = #mhlo<fusion_kind kLoop>}> ({
  ^bb0(%y: !q):
    %1 = mhlo.negate %y : !q
    mhlo.return %1 : !q
  }) : (!q) -> !q
  %2 = mhlo.copy %0 : !q
  %3 = mhlo.custom_call @mystery(%2) {mhlo.backend_config = {n = 1}} : (!q) -> !q
  return %3 : !q
}
