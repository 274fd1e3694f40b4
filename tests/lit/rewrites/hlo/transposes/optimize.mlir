// RUN: xhlo-opt %s --mhlo-optimize-transposes=report --check-rewrites 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT <%t

// The transpose goes where the tensor is smallest.
// CHECK-LABEL: func @smallest_place
// CHECK-NEXT:    %0 = mhlo.sine %arg0
// CHECK-NEXT:    %1 = "mhlo.slice"
// CHECK-NEXT:    %2 = "mhlo.transpose"(%1)
// REPORT:      @smallest_place: 1 transpose moving 120 elements before, 1 transpose moving 40 elements after
// REPORT-NEXT:   40 elements of tensor<4x5x2xf32>, read by {{.*}}: the signature fixes argument 0, and the signature fixes result 0
func.func @smallest_place(%x: tensor<4x5x6xf32>) -> tensor<5x4x4xf32> {
  %0 = "mhlo.transpose"(%x) {permutation = dense<[1, 2, 0]> : tensor<3xi64>} : (tensor<4x5x6xf32>) -> tensor<5x6x4xf32>
  %1 = mhlo.sine %0 : tensor<5x6x4xf32>
  %2 = mhlo.slice %1 [0:5, 0:2, 0:4] : (tensor<5x6x4xf32>) -> tensor<5x2x4xf32>
  %3 = mhlo.concatenate %2, %2, dim = 1 : (tensor<5x2x4xf32>, tensor<5x2x4xf32>) -> tensor<5x4x4xf32>
  return %3 : tensor<5x4x4xf32>
}

// CHECK-LABEL: func @swapped_product
// CHECK-NEXT:    "mhlo.dot_general"(%arg1, %arg0) {{.*}}lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [1]>, precision_config = [#mhlo<precision DEFAULT>, #mhlo<precision HIGH>]
// CHECK-NEXT:    return
func.func @swapped_product(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<4x2xf32> {
  %0 = mhlo.dot %a, %b, precision = [HIGH, DEFAULT] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = mhlo.transpose %0, dims = [1, 0] : (tensor<2x4xf32>) -> tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

// Between two convolutions the order is free, so channels go last.
// CHECK-LABEL: func @channels_last
// CHECK-NEXT:    dim_numbers = [b, f, 0]x[0, i, o]->[b, 0, f]
// CHECK-NEXT:    mhlo.abs
// CHECK-NEXT:    dim_numbers = [b, 0, f]x[0, i, o]->[b, f, 0]
// CHECK-NEXT:    return
func.func @channels_last(%x: tensor<2x3x8xf32>, %k: tensor<2x3x3xf32>) -> tensor<2x3x6xf32> {
  %0 = mhlo.convolution(%x, %k) dim_numbers = [b, f, 0]x[0, i, o]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x8xf32>, tensor<2x3x3xf32>) -> tensor<2x3x7xf32>
  %1 = mhlo.abs %0 : tensor<2x3x7xf32>
  %2 = mhlo.convolution(%1, %k) dim_numbers = [b, f, 0]x[0, i, o]->[b, f, 0], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x7xf32>, tensor<2x3x3xf32>) -> tensor<2x3x6xf32>
  return %2 : tensor<2x3x6xf32>
}

// CHECK-LABEL: func @with_itself
// CHECK-NEXT:    mhlo.transpose
// REPORT: the value is combined with itself in two axis orders
func.func @with_itself(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = mhlo.transpose %x, dims = [1, 0] : (tensor<3x3xf32>) -> tensor<3x3xf32>
  %1 = mhlo.add %0, %x : tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: func @merged_axes
// CHECK-NEXT:    mhlo.transpose
// REPORT: the signature fixes argument 0, and mhlo.reshape at {{.*}} needs the axes that it splits or merges side by side
func.func @merged_axes(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = mhlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = mhlo.reshape %0 : (tensor<3x2xf32>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// A region is optimised by itself, and sees the values from around it as they were.
// CHECK-LABEL: func @branch
// CHECK-NEXT:    %[[X:.*]] = mhlo.sine %arg0
// CHECK-NEXT:    "mhlo.case"
// CHECK-NEXT:      mhlo.abs %[[X]]
// CHECK-NEXT:      mhlo.return
func.func @branch(%x: tensor<2x3xf32>, %i: tensor<i32>) -> tensor<2x3xf32> {
  %0 = mhlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = mhlo.sine %0 : tensor<3x2xf32>
  %2 = mhlo.transpose %1, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %3 = "mhlo.case"(%i) ({
    %4 = mhlo.transpose %2, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
    %5 = mhlo.abs %4 : tensor<3x2xf32>
    %6 = mhlo.transpose %5, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
    mhlo.return %6 : tensor<2x3xf32>
  }) : (tensor<i32>) -> tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}
