// RUN: xhlo-opt %s | FileCheck %s
// RUN: xhlo-opt %s --stablehlo-legalize-to-hlo --mlir-print-op-generic | xhlo-opt | FileCheck %s --check-prefix MHLO

// CHECK: stablehlo.convolution(%arg0, %arg1) dim_numbers = [f, 0, b]x[o, 0, i]->[0, b, f], window = {stride = [2], pad = {{\[\[}}-1, 2]], lhs_dilate = [2], rhs_dilate = [3], reverse = [true]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64}
// CHECK: dim_numbers = [f, 0, b]x[o, 0, i]->[0, b, f], window = {}
// MHLO: mhlo.convolution(%arg0, %arg1) dim_numbers = [f, 0, b]x[o, 0, i]->[0, b, f], window = {stride = [2], pad = {{\[\[}}-1, 2]], lhs_dilate = [2], rhs_dilate = [3], reverse = [1]}
func.func @convolution(%x: tensor<4x7x3xf32>, %k: tensor<6x2x2xf32>) {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [f, 0, b]x[o, 0, i]->[0, b, f],
    window = {reverse = [1], stride = [2], pad = [[-1, 2]], lhs_dilate = [2], rhs_dilate = [3]}
    {batch_group_count = 1, feature_group_count = 2}
    : (tensor<4x7x3xf32>, tensor<6x2x2xf32>) -> tensor<6x3x6xf32>
  %1 = "stablehlo.convolution"(%x, %k) {batch_group_count = 1, feature_group_count = 2,
    dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 2, input_spatial_dimensions = [1],
      kernel_input_feature_dimension = 2, kernel_spatial_dimensions = [1],
      output_batch_dimension = 1, output_feature_dimension = 2, output_spatial_dimensions = [0]>}
    : (tensor<4x7x3xf32>, tensor<6x2x2xf32>) -> tensor<?x3x?xf32>
  return
}

// CHECK: stablehlo.dynamic_slice %arg0, %arg1, %arg1, sizes = [1, 2] :
// CHECK: stablehlo.cholesky %arg0, lower = true : tensor<4x4xf32>
// CHECK: stablehlo.cholesky %arg0 : tensor<4x4xf32>
// CHECK: stablehlo.fft %arg0, type = RFFT, length = [4] :
// CHECK: stablehlo.einsum %arg0, %arg0, config = "ab,bc->ca" :
// CHECK: stablehlo.broadcast %arg0, sizes = [2] :
// CHECK: %values, %indices = mhlo.topk(%arg0, k = 2, largest = false) : tensor<4x4xf32> -> (tensor<4x2xf32>, tensor<4x2xi32>)
// CHECK: contracting_dims = [1] x [0], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32,
// MHLO: "mhlo.dynamic_slice"(%arg0, %arg1, %arg1) <{slice_sizes = dense<[1, 2]> : tensor<2xi64>}>
// MHLO: "mhlo.cholesky"(%arg0) <{lower = true}>
// MHLO: "mhlo.fft"(%arg0) <{fft_length = dense<4> : tensor<1xi64>, fft_type = #mhlo<fft_type RFFT>}>
// MHLO: "mhlo.einsum"(%arg0, %arg0) <{einsum_config = "ab,bc->ca"}>
// MHLO: algorithm = #mhlo.dot_algorithm<lhs_precision_type = tf32,
func.func @others(%a: tensor<4x4xf32>, %i: tensor<i32>) {
  %0 = stablehlo.dynamic_slice %a, %i, %i, sizes = [1, 2] : (tensor<4x4xf32>, tensor<i32>, tensor<i32>) -> tensor<1x2xf32>
  %1 = stablehlo.cholesky %a, lower = true : tensor<4x4xf32>
  %2 = stablehlo.cholesky %a, lower = false : tensor<4x4xf32>
  %3 = stablehlo.fft %a, type = RFFT, length = [4] : (tensor<4x4xf32>) -> tensor<4x3xcomplex<f32>>
  %4 = stablehlo.einsum %a, %a, config = "ab,bc->ca" : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %5 = stablehlo.broadcast %a, sizes = [2] : (tensor<4x4xf32>) -> tensor<2x4x4xf32>
  %6:2 = mhlo.topk(%a, k = 2, largest = false) : tensor<4x4xf32> -> (tensor<4x2xf32>, tensor<4x2xi32>)
  %7 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = tf32,
    rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1,
    num_primitive_operations = 1, allow_imprecise_accumulation = false>
    : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
