// RUN: xhlo-opt %s --xla-legalize-tf | FileCheck %s

// CHECK-LABEL: func.func @matrix_diag(
// CHECK: mhlo.select
func.func @matrix_diag(%x0: tensor<2x3xf32>) -> tensor<2x3x3xf32> {
  %0 = "tf.MatrixDiag"(%x0) : (tensor<2x3xf32>) -> tensor<2x3x3xf32>
  return %0 : tensor<2x3x3xf32>
}

// CHECK-LABEL: func.func @diag_part(
// CHECK: mhlo.slice{{.*}}strides = dense<7>
func.func @diag_part(%x0: tensor<2x3x2x3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.DiagPart"(%x0) : (tensor<2x3x2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @cross(
// CHECK: mhlo.subtract
// CHECK: mhlo.concatenate
func.func @cross(%x0: tensor<2x3xf32>, %x1: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.Cross"(%x0, %x1) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @max_pool(
// CHECK: mhlo.reduce_window
func.func @max_pool(%x0: tensor<1x4x5x2xf32>) -> tensor<1x2x3x2xf32> {
  %k1 = "tf.Const"() <{value = dense<[1, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %k2 = "tf.Const"() <{value = dense<[1, 2, 1, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.MaxPoolV2"(%x0, %k1, %k2) <{padding = "VALID"}> : (tensor<1x4x5x2xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x2x3x2xf32>
  return %0 : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: func.func @patches(
// CHECK: mhlo.slice
// CHECK: mhlo.concatenate
func.func @patches(%x0: tensor<1x4x5x2xf32>) -> tensor<1x2x3x8xf32> {
  %0 = "tf.ExtractImagePatches"(%x0) <{ksizes = [1, 2, 2, 1], strides = [1, 2, 1, 1], rates = [1, 1, 2, 1], padding = "VALID"}> : (tensor<1x4x5x2xf32>) -> tensor<1x2x3x8xf32>
  return %0 : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: func.func @bicubic(
// CHECK: mhlo.gather
func.func @bicubic(%x0: tensor<1x3x4x2xf32>) -> tensor<1x5x3x2xf32> {
  %k1 = "tf.Const"() <{value = dense<[5, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.ResizeBicubic"(%x0, %k1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x5x3x2xf32>
  return %0 : tensor<1x5x3x2xf32>
}

// CHECK-LABEL: func.func @bilinear_gradient(
// CHECK: mhlo.scatter
func.func @bilinear_gradient(%x0: tensor<1x5x3x2xf32>, %x1: tensor<1x3x4x2xf32>) -> tensor<1x3x4x2xf32> {
  %0 = "tf.ResizeBilinearGrad"(%x0, %x1) : (tensor<1x5x3x2xf32>, tensor<1x3x4x2xf32>) -> tensor<1x3x4x2xf32>
  return %0 : tensor<1x3x4x2xf32>
}

// CHECK-LABEL: func.func @mirror_pad_gradient(
// CHECK: mhlo.reverse
// CHECK: mhlo.add
func.func @mirror_pad_gradient(%x0: tensor<6xf32>) -> tensor<3xf32> {
  %k1 = "tf.Const"() <{value = dense<[[2, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = "tf.MirrorPadGrad"(%x0, %k1) <{mode = "REFLECT"}> : (tensor<6xf32>, tensor<1x2xi32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @lower_bound(
// CHECK: mhlo.gather
// CHECK: mhlo.gather
func.func @lower_bound(%x1: tensor<2x5xi32>) -> tensor<2x5xi32> {
  %k0 = "tf.Const"() <{value = dense<[[-1, 0, 4], [1, 1, 2]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = "tf.LowerBound"(%k0, %x1) : (tensor<2x3xi32>, tensor<2x5xi32>) -> tensor<2x5xi32>
  return %0 : tensor<2x5xi32>
}

// CHECK-LABEL: func.func @bucketize(
// CHECK: mhlo.gather
func.func @bucketize(%x0: tensor<5xf32>) -> tensor<5xi32> {
  %0 = "tf.Bucketize"(%x0) <{boundaries = [-0.5 : f32, 1.0 : f32]}> : (tensor<5xf32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: func.func @in_top_k(
// CHECK: mhlo.gather
// CHECK: mhlo.is_finite
func.func @in_top_k(%x0: tensor<3x4xf32>, %x1: tensor<3xi32>) -> tensor<3xi1> {
  %k2 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.InTopKV2"(%x0, %x1, %k2) : (tensor<3x4xf32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func.func @bincount(
// CHECK: mhlo.scatter
func.func @bincount(%x0: tensor<2x5xi32>, %x2: tensor<2x5xf32>) -> tensor<2x3xf32> {
  %k1 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.DenseBincount"(%x0, %k1, %x2) : (tensor<2x5xi32>, tensor<i32>, tensor<2x5xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @population_count(
// CHECK: mhlo.popcnt
// CHECK: mhlo.convert
func.func @population_count(%x0: tensor<3xi32>) -> tensor<3xui8> {
  %0 = "tf.PopulationCount"(%x0) : (tensor<3xi32>) -> tensor<3xui8>
  return %0 : tensor<3xui8>
}

// CHECK-LABEL: func.func @bitcast(
// CHECK: mhlo.bitcast_convert
func.func @bitcast(%x0: tensor<3xi32>) -> tensor<3x4xui8> {
  %0 = "tf.Bitcast"(%x0) : (tensor<3xi32>) -> tensor<3x4xui8>
  return %0 : tensor<3x4xui8>
}

// CHECK-LABEL: func.func @fake_quant(
// CHECK: mhlo.floor
func.func @fake_quant(%x0: tensor<5xf32>) -> tensor<5xf32> {
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x0) <{num_bits = 4}> : (tensor<5xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// Too little is known about these, so they stay.

// CHECK-LABEL: func.func @matrix_diag_stays(
// CHECK: "tf.MatrixDiag"
func.func @matrix_diag_stays(%x0: tensor<?xf32>) -> tensor<?x?xf32> {
  %0 = "tf.MatrixDiag"(%x0) : (tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @matrix_diag_part_stays(
// CHECK: "tf.MatrixDiagPart"
func.func @matrix_diag_part_stays(%x0: tensor<?x?xf32>) -> tensor<?xf32> {
  %0 = "tf.MatrixDiagPart"(%x0) : (tensor<?x?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @cross_stays(
// CHECK: "tf.Cross"
func.func @cross_stays(%x0: tensor<*xf32>, %x1: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Cross"(%x0, %x1) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @max_pool_v2_stays(
// CHECK: "tf.MaxPoolV2"
func.func @max_pool_v2_stays(%x0: tensor<1x4x5x2xf32>, %x1: tensor<4xi32>, %x2: tensor<4xi32>) -> tensor<?x?x?x?xf32> {
  %0 = "tf.MaxPoolV2"(%x0, %x1, %x2) <{padding = "VALID"}> : (tensor<1x4x5x2xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}

// CHECK-LABEL: func.func @extract_image_patches_stays(
// CHECK: "tf.ExtractImagePatches"
func.func @extract_image_patches_stays(%x0: tensor<1x?x5x2xf32>) -> tensor<1x?x3x8xf32> {
  %0 = "tf.ExtractImagePatches"(%x0) <{ksizes = [1, 2, 2, 1], strides = [1, 2, 1, 1], rates = [1, 1, 2, 1], padding = "VALID"}> : (tensor<1x?x5x2xf32>) -> tensor<1x?x3x8xf32>
  return %0 : tensor<1x?x3x8xf32>
}

// CHECK-LABEL: func.func @resize_bicubic_stays(
// CHECK: "tf.ResizeBicubic"
func.func @resize_bicubic_stays(%x0: tensor<1x3x4x2xf32>, %x1: tensor<2xi32>) -> tensor<1x?x?x2xf32> {
  %0 = "tf.ResizeBicubic"(%x0, %x1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x?x?x2xf32>
  return %0 : tensor<1x?x?x2xf32>
}

// CHECK-LABEL: func.func @resize_nearest_neighbor_grad_stays(
// CHECK: "tf.ResizeNearestNeighborGrad"
func.func @resize_nearest_neighbor_grad_stays(%x0: tensor<1x3x4x2xf32>, %x1: tensor<2xi32>) -> tensor<1x?x?x2xf32> {
  %0 = "tf.ResizeNearestNeighborGrad"(%x0, %x1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x?x?x2xf32>
  return %0 : tensor<1x?x?x2xf32>
}

// CHECK-LABEL: func.func @mirror_pad_grad_stays(
// CHECK: "tf.MirrorPadGrad"
func.func @mirror_pad_grad_stays(%x0: tensor<6xf32>, %x1: tensor<1x2xi32>) -> tensor<?xf32> {
  %0 = "tf.MirrorPadGrad"(%x0, %x1) <{mode = "REFLECT"}> : (tensor<6xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @upper_bound_stays(
// CHECK: "tf.UpperBound"
func.func @upper_bound_stays(%x0: tensor<2x?xf32>, %x1: tensor<2x5xf32>) -> tensor<2x5xi32> {
  %0 = "tf.UpperBound"(%x0, %x1) : (tensor<2x?xf32>, tensor<2x5xf32>) -> tensor<2x5xi32>
  return %0 : tensor<2x5xi32>
}

// CHECK-LABEL: func.func @bucketize_stays(
// CHECK: "tf.Bucketize"
func.func @bucketize_stays(%x0: tensor<*xf32>) -> tensor<*xi32> {
  %0 = "tf.Bucketize"(%x0) <{boundaries = [1.0 : f32]}> : (tensor<*xf32>) -> tensor<*xi32>
  return %0 : tensor<*xi32>
}

// CHECK-LABEL: func.func @in_top_kv2_stays(
// CHECK: "tf.InTopKV2"
func.func @in_top_kv2_stays(%x0: tensor<3x?xf32>, %x1: tensor<3xi32>, %x2: tensor<i32>) -> tensor<3xi1> {
  %0 = "tf.InTopKV2"(%x0, %x1, %x2) : (tensor<3x?xf32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func.func @dense_bincount_stays(
// CHECK: "tf.DenseBincount"
func.func @dense_bincount_stays(%x0: tensor<5xi32>, %x1: tensor<i32>, %x2: tensor<5xf32>) -> tensor<?xf32> {
  %0 = "tf.DenseBincount"(%x0, %x1, %x2) : (tensor<5xi32>, tensor<i32>, tensor<5xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @bitcast_stays(
// CHECK: "tf.Bitcast"
func.func @bitcast_stays(%x0: tensor<3xi8>) -> tensor<3x!tf_type.qint8> {
  %0 = "tf.Bitcast"(%x0) : (tensor<3xi8>) -> tensor<3x!tf_type.qint8>
  return %0 : tensor<3x!tf_type.qint8>
}

// CHECK-LABEL: func.func @fake_quant_with_min_max_args_stays(
// CHECK: "tf.FakeQuantWithMinMaxArgs"
func.func @fake_quant_with_min_max_args_stays(%x0: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x0) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
