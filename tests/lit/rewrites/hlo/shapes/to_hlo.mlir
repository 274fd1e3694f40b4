// RUN: xhlo-opt %s | FileCheck %s --check-prefix=TEXT
// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s --check-prefix=FOLD
// RUN: xhlo-opt %s --shape-legalize-to-hlo --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s -p 'apply-rules{names=legalize_shape_of,legalize_dim,legalize_shape_op,assume_constraint,legalize_extract,legalize_from_elements,legalize_arith,take_sizes_as_integers}' --check-rewrites | FileCheck %s --check-prefix=UNFOLDED

// TEXT-LABEL: func.func @known
// TEXT-NEXT: %0 = shape.shape_of %arg0 : tensor<2x1xf32> -> tensor<2xindex>
// TEXT-NEXT: %1 = shape.const_shape [4, 1, 3] : !shape.shape
// TEXT-NEXT: %2 = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, !shape.shape
// TEXT-NEXT: %3 = shape.assuming %2 -> (tensor<2x3xf32>) {
// TEXT: %head, %tail = "shape.split_at"
// FOLD-LABEL: func.func @known
// FOLD-NEXT: %0 = "mhlo.broadcast_in_dim"(%arg0)
// FOLD-NEXT: return %0
// UNFOLDED-LABEL: func.func @known
// UNFOLDED: shape.const_witness true
// UNFOLDED: "mhlo.dynamic_broadcast_in_dim"({{.*}}) {{.*}} : (tensor<2x1xf32>, tensor<2xi64>)
func.func @known(%x: tensor<2x1xf32>) -> tensor<2x3xf32> {
  %0 = shape.shape_of %x : tensor<2x1xf32> -> tensor<2xindex>
  %1 = shape.const_shape [4, 1, 3] : !shape.shape
  %2 = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, !shape.shape
  %3 = shape.assuming %2 -> (tensor<2x3xf32>) {
    %all = shape.broadcast %0, %1 : tensor<2xindex>, !shape.shape -> !shape.shape
    %at = arith.constant -2 : index
    %head, %tail = "shape.split_at"(%all, %at) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
    %sizes = shape.to_extent_tensor %tail : !shape.shape -> tensor<2xindex>
    %4 = "mhlo.dynamic_broadcast_in_dim"(%x, %sizes) <{broadcast_dimensions = dense<[0, 1]> : tensor<2xi64>}> : (tensor<2x1xf32>, tensor<2xindex>) -> tensor<2x3xf32>
    shape.assuming_yield %4 : tensor<2x3xf32>
  }
  return %3 : tensor<2x3xf32>
}

// FOLD-LABEL: func.func @scalars
// FOLD: %c3_i32 = arith.constant 3 : i32
// FOLD: tensor.extract
// CHECK-LABEL: func.func @scalars
// CHECK-NOT: {{arith\.|tensor\.}}
// CHECK: mhlo.multiply
// CHECK-NOT: {{arith\.|tensor\.}}
// CHECK: return
func.func @scalars(%x: tensor<2x3xi32>) -> tensor<2xi32> {
  %one = arith.constant 1 : index
  %size = tensor.dim %x, %one : tensor<2x3xi32>
  %count = arith.index_cast %size : index to i32
  %element = tensor.extract %x[%one, %one] : tensor<2x3xi32>
  %product = arith.muli %element, %count : i32
  %above = arith.cmpi ugt, %element, %count : i32
  %chosen = arith.select %above, %count, %element : i32
  %0 = tensor.from_elements %product, %chosen : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// TEXT-LABEL: func.func @tensors
// TEXT-NEXT: %0 = arith.cmpi slt, %arg0, %arg1 : tensor<3xi32>
// TEXT-NEXT: %1 = arith.select %0, %arg0, %arg1 : tensor<3xi1>, tensor<3xi32>
// TEXT-NEXT: %2 = arith.extui %1 : tensor<3xi32> to tensor<3xi64>
// CHECK-LABEL: func.func @tensors
// CHECK-NEXT: mhlo.compare LT
// CHECK-NEXT: mhlo.select
// CHECK-NEXT: mhlo.convert {{.*}} -> tensor<3xui32>
func.func @tensors(%x: tensor<3xi32>, %y: tensor<3xi32>) -> tensor<3xi64> {
  %0 = arith.cmpi slt, %x, %y : tensor<3xi32>
  %1 = arith.select %0, %x, %y : tensor<3xi1>, tensor<3xi32>
  %2 = arith.extui %1 : tensor<3xi32> to tensor<3xi64>
  return %2 : tensor<3xi64>
}

// FOLD-LABEL: func.func @unknown
// FOLD: shape.shape_of
// FOLD: tensor.dim
// FOLD: shape.assuming
// CHECK-LABEL: func.func @unknown
// CHECK-NEXT: "mhlo.get_dimension_size"(%arg0) <{dimension = 0 : i64}>
// CHECK-NOT: {{shape\.|arith\.|tensor\.}}
// CHECK: return
func.func @unknown(%x: tensor<?x3xf32>) -> tensor<2xi64> {
  %zero = arith.constant 0 : index
  %shape = shape.shape_of %x : tensor<?x3xf32> -> tensor<2xindex>
  %rows = tensor.dim %x, %zero : tensor<?x3xf32>
  %same = shape.cstr_eq %shape, %shape : tensor<2xindex>, tensor<2xindex>
  %count = shape.assuming %same -> (index) {
    %0 = shape.num_elements %shape : tensor<2xindex> -> index
    shape.assuming_yield %0 : index
  }
  %both = tensor.from_elements %rows, %count : tensor<2xindex>
  %1 = arith.index_cast %both : tensor<2xindex> to tensor<2xi64>
  return %1 : tensor<2xi64>
}

// No rule knows what a scalar from outside holds.
// CHECK-LABEL: func.func @foreign_scalar
// CHECK-NEXT: arith.addi
// CHECK-NEXT: tensor.from_elements
func.func @foreign_scalar(%n: index) -> tensor<1xindex> {
  %0 = arith.addi %n, %n : index
  %1 = tensor.from_elements %0 : tensor<1xindex>
  return %1 : tensor<1xindex>
}

// CHECK-LABEL: func.func @unknown_rank_and_axis
// CHECK-NEXT: shape.shape_of
// CHECK-NEXT: tensor.dim
func.func @unknown_rank_and_axis(%x: tensor<*xf32>, %y: tensor<2x3xf32>, %axis: index) -> (tensor<?xindex>, index) {
  %0 = shape.shape_of %x : tensor<*xf32> -> tensor<?xindex>
  %1 = tensor.dim %y, %axis : tensor<2x3xf32>
  return %0, %1 : tensor<?xindex>, index
}
