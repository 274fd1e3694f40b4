// RUN: xhlo-opt %s --mlir-print-op-generic | xhlo-opt --canonicalize | FileCheck %s
// RUN: xhlo-run %s --input '[1, 2]' | FileCheck %s --check-prefix=VALUES

// CHECK: sdy.mesh @mesh = <["x"=1]> {note}
sdy.mesh @mesh = <["x"=1]> {note}

// CHECK: @main(%arg0: tensor<2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
func.func @main(%x: tensor<2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<2xi32> {
  // CHECK-NEXT: %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x", ?}]> : tensor<2xi32>
  // CHECK-NEXT: %1 = sdy.reshard %0 <@mesh, [{}]> : tensor<2xi32>
  // CHECK-NEXT: sdy.sharding_group %1 group_id=3 : tensor<2xi32>
  // CHECK-NEXT: sdy.manual_computation(%1) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%arg1: tensor<2xi32>) {
  // CHECK: sdy.return
  %0 = sdy.sharding_constraint %x <@mesh, [{"x", ?}]> : tensor<2xi32>
  %1 = sdy.reshard %0 <@mesh, [{}]> : tensor<2xi32>
  sdy.sharding_group %1 group_id=3 : tensor<2xi32>
  %2 = sdy.manual_computation(%1) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%part: tensor<2xi32>) {
    %3 = stablehlo.negate %part : tensor<2xi32>
    sdy.return %3 : tensor<2xi32>
  } : (tensor<2xi32>) -> tensor<2xi32>
  // VALUES: -1, -2
  return %2 : tensor<2xi32>
}
