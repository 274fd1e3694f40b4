// RUN: xhlo-opt %s --stablehlo-aggressive-simplification=fold-op-element-limit=2 --check-rewrites --verify-each | FileCheck %s --check-prefix SIMPLE
// RUN: xhlo-opt %s --stablehlo-aggressive-folder=fold-op-element-limit=100 --check-rewrites | FileCheck %s --check-prefix FOLD
// RUN: xhlo-opt %s --stablehlo-refine-shapes --check-rewrites --verify-each=false | FileCheck %s --check-prefix REFINE
// RUN: xhlo-opt %s --stablehlo-canonicalize-dynamism --check-rewrites | FileCheck %s --check-prefix STATIC
// RUN: xhlo-opt %s --stablehlo-legalize-composite-to-call=except='my.kept,my.other' --check-rewrites | FileCheck %s --check-prefix CALL
// RUN: xhlo-opt %s --stablehlo-legalize-quant-to-math --check-rewrites | FileCheck %s --check-prefix QUANT
// RUN: xhlo-opt %s --shape-legalize-to-stablehlo --check-rewrites | FileCheck %s --check-prefix SHAPE
// RUN: xhlo-opt %s --mhlo-flatten-tuple --check-rewrites | FileCheck %s --check-prefix FLAT

// SIMPLE-LABEL: @constants
// SIMPLE: stablehlo.iota dim = 0 : tensor<3xi32>
// SIMPLE: return %arg0
// FOLD-LABEL: @constants
// FOLD: dense<[0, 1, 2]>
// FOLD: dense<[0, 1, 2, 3, {{.*}}, 99]>
// FOLD: stablehlo.iota dim = 0 : tensor<101xi32>
func.func @constants(%x: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<100xi32>, tensor<101xi32>) {
  %0 = stablehlo.and %x, %x : tensor<3xi32>
  %1 = stablehlo.iota dim = 0 : tensor<3xi32>
  %2 = stablehlo.iota dim = 0 : tensor<100xi32>
  %3 = stablehlo.iota dim = 0 : tensor<101xi32>
  return %0, %1, %2, %3 : tensor<3xi32>, tensor<3xi32>, tensor<100xi32>, tensor<101xi32>
}

// REFINE-LABEL: @sizes
// REFINE-SAME: -> tensor<3x2xf32>
// STATIC-LABEL: @sizes
// STATIC: stablehlo.reshape %arg0 : (tensor<6xf32>) -> tensor<3x2xf32>
func.func @sizes(%x: tensor<6xf32>) -> tensor<?x?xf32> {
  %shape = stablehlo.constant dense<[3, 2]> : tensor<2xi64>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CALL-LABEL: @composites
// CALL-NEXT: call @negated(%arg0)
// CALL-NEXT: stablehlo.composite "my.kept"
func.func @composites(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.composite "my.gone" %x {decomposition = @negated} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = stablehlo.composite "my.kept" %0 {decomposition = @negated} : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func private @negated(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.negate %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// QUANT-LABEL: @quantized(%arg0: tensor<2xi8>)
// QUANT: stablehlo.multiply
func.func @quantized(%x: tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2xf32> {
  %0 = stablehlo.uniform_dequantize %x : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// SHAPE-LABEL: @shape
// SHAPE: stablehlo.get_dimension_size %arg0, dim = 0
func.func @shape(%x: tensor<?x3xf32>) -> tensor<2xi32> {
  %0 = shape.shape_of %x : tensor<?x3xf32> -> tensor<2xindex>
  %1 = arith.index_castui %0 : tensor<2xindex> to tensor<2xi32>
  return %1 : tensor<2xi32>
}

// FLAT-LABEL: @tuples
// FLAT-NEXT: stablehlo.custom_call @f(%arg0, %arg0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
func.func @tuples(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.tuple %x, %x : tuple<tensor<f32>, tensor<f32>>
  %1 = stablehlo.custom_call @f(%0) : (tuple<tensor<f32>, tensor<f32>>) -> tuple<tensor<f32>>
  %2 = stablehlo.get_tuple_element %1[0] : (tuple<tensor<f32>>) -> tensor<f32>
  return %2 : tensor<f32>
}
