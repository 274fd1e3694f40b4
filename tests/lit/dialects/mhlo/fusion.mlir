// RUN: xhlo-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: "mhlo.fusion"(%arg0) <{fusion_kind = #mhlo<fusion_kind kCustom>, output_operand_aliases = []}>
// CHECK:   stablehlo.negate
func.func @keeps_its_name_in_stablehlo(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "mhlo.fusion"(%x) <{fusion_kind = #mhlo<fusion_kind kCustom>, output_operand_aliases = []}> ({
  ^bb0(%a: tensor<2xf32>):
    %1 = stablehlo.negate %a : tensor<2xf32>
    stablehlo.return %1 : tensor<2xf32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @wrong_argument(%x: tensor<2xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{expects the fused computation to take [tensor<2xf32>], but got [tensor<3xf32>]}}
  %0 = "mhlo.fusion"(%x) ({
  ^bb0(%a: tensor<3xf32>):
    mhlo.return %a : tensor<3xf32>
  }) : (tensor<2xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @wrong_result(%x: tensor<2xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{expects result type tensor<2xf32>, but has tensor<3xf32>}}
  %0 = "mhlo.fusion"(%x) ({
  ^bb0(%a: tensor<2xf32>):
    mhlo.return %a : tensor<2xf32>
  }) : (tensor<2xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @not_isolated(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "mhlo.fusion"() ({
    // expected-error @+1 {{uses operand #0 where it is not defined}}
    mhlo.return %x : tensor<2xf32>
  }) : () -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
