// RUN: xhlo-opt %s --mhlo-legalize-quant-to-math --check-rewrites | FileCheck %s

!narrow = !quant.uniform<i8:f32, 0.5:3>
!wide = !quant.uniform<i32:f32, 0.25>

// CHECK-LABEL: @wider_quantised_body
// CHECK: stablehlo.reduce{{.*}} : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
func.func @wider_quantised_body(%x: tensor<3x!narrow>, %init: tensor<!narrow>) -> tensor<!wide> {
  %0 = stablehlo.reduce(%x init: %init) across dimensions = [0] : (tensor<3x!narrow>, tensor<!narrow>) -> tensor<!wide>
   reducer(%a: tensor<!wide>, %b: tensor<!wide>) {
    %1 = stablehlo.add %a, %b : tensor<!wide>
    stablehlo.return %1 : tensor<!wide>
  }
  return %0 : tensor<!wide>
}

// CHECK-LABEL: @same_quantised_body
// CHECK-NEXT: stablehlo.reduce(%arg0 init: %arg1)
func.func @same_quantised_body(%x: tensor<3x!narrow>, %init: tensor<!narrow>) -> tensor<!narrow> {
  %0 = stablehlo.reduce(%x init: %init) applies stablehlo.maximum across dimensions = [0] : (tensor<3x!narrow>, tensor<!narrow>) -> tensor<!narrow>
  return %0 : tensor<!narrow>
}
