// RUN: xhlo-opt %s --chlo-legalize-to-stablehlo --check-rewrites | FileCheck %s

// CHECK-NOT: {{chlo|mhlo|custom_call}}

func.func @real(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %acos = chlo.acos %x : tensor<8xf32> -> tensor<8xf32>
  %acosh = chlo.acosh %x : tensor<8xf32> -> tensor<8xf32>
  %asin = chlo.asin %x : tensor<8xf32> -> tensor<8xf32>
  %asinh = chlo.asinh %x : tensor<8xf32> -> tensor<8xf32>
  %atanh = chlo.atanh %x : tensor<8xf32> -> tensor<8xf32>
  %cosh = chlo.cosh %x : tensor<8xf32> -> tensor<8xf32>
  %erf = chlo.erf %x : tensor<8xf32> -> tensor<8xf32>
  %sinh = chlo.sinh %x : tensor<8xf32> -> tensor<8xf32>
  return %acos, %acosh, %asin, %asinh, %atanh, %cosh, %erf, %sinh
    : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

func.func @complex(%z: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %0 = chlo.cosh %z : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  return %0 : tensor<2xcomplex<f32>>
}

// CHECK-LABEL: func.func @top
// CHECK: stablehlo.sort
// CHECK-NOT: {{chlo|mhlo|custom_call}}
func.func @top(%x: tensor<?x5xf32>) -> tensor<?x2xi32> {
  %values, %indices = chlo.top_k(%x, k = 2) : tensor<?x5xf32> -> (tensor<?x2xf32>, tensor<?x2xi32>)
  return %indices : tensor<?x2xi32>
}

// A sort needs to know which axis is the last.
// CHECK-LABEL: func.func @top_of_any_rank
// CHECK: stablehlo.custom_call @mhlo.topk
func.func @top_of_any_rank(%x: tensor<*xf32>) -> tensor<*xi32> {
  %values, %indices = mhlo.topk(%x, k = 2) : tensor<*xf32> -> (tensor<*xf32>, tensor<*xi32>)
  return %indices : tensor<*xi32>
}
