// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: @known
func.func @known(%x: tensor<4x6xf32>, %v: tensor<f32>) -> (tensor<30x20xf32>, tensor<10x9xf32>, tensor<2x3xf32>, tensor<6x4xf32>, tensor<6x2x4xf32>, tensor<i32>) {
  %zeros = stablehlo.constant dense<0> : tensor<2xi32>
  %a = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
  %b = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %c = stablehlo.constant dense<[30, 20]> : tensor<2xi32>
  %d = stablehlo.constant dense<[4, 6]> : tensor<2xi32>
  %e = stablehlo.constant dense<2> : tensor<2xi32>
  %f = stablehlo.constant dense<[6, 4]> : tensor<2xi32>
  %g = stablehlo.constant dense<[6, 2, 4]> : tensor<3xi32>
  // CHECK-DAG: stablehlo.iota dim = 1 : tensor<30x20xf32>
  // CHECK-DAG: stablehlo.pad %arg0, %arg1, low = [1, 0], high = [2, 3], interior = [1, 0]
  // CHECK-DAG: stablehlo.slice %arg0 [1:4:2, 0:6:2]
  // CHECK-DAG: stablehlo.reshape %arg0
  // CHECK-DAG: stablehlo.broadcast_in_dim %arg0, dims = [2, 0]
  // CHECK-DAG: stablehlo.constant dense<6> : tensor<i32>
  %0 = stablehlo.dynamic_iota %c, dim = 1 : (tensor<2xi32>) -> tensor<30x20xf32>
  %1 = stablehlo.dynamic_pad %x, %v, %a, %b, %a : (tensor<4x6xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<10x9xf32>
  %2 = stablehlo.real_dynamic_slice %x, %a, %d, %e : (tensor<4x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xf32>
  %3 = stablehlo.dynamic_reshape %x, %f : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  %4 = stablehlo.dynamic_broadcast_in_dim %x, %g, dims = [2, 0] : (tensor<4x6xf32>, tensor<3xi32>) -> tensor<6x2x4xf32>
  %5 = stablehlo.get_dimension_size %x, dim = 1 : (tensor<4x6xf32>) -> tensor<i32>
  return %0, %1, %2, %3, %4, %5 : tensor<30x20xf32>, tensor<10x9xf32>, tensor<2x3xf32>, tensor<6x4xf32>, tensor<6x2x4xf32>, tensor<i32>
}

// CHECK-LABEL: @unknown
func.func @unknown(%x: tensor<?xf32>, %v: tensor<f32>, %s: tensor<1xi32>, %n: tensor<i32>, %p: tensor<i1>) -> (tensor<?xf32>, tensor<?xf32>, tensor<i32>) {
  // CHECK-NEXT: @shape_assertion
  // CHECK-NEXT: dynamic_iota
  // CHECK-NEXT: dynamic_pad
  // CHECK-NEXT: real_dynamic_slice
  // CHECK-NEXT: dynamic_reshape
  // CHECK-NEXT: dynamic_broadcast_in_dim
  // CHECK-NEXT: set_dimension_size
  // CHECK-NEXT: @stablehlo.dynamic_top_k
  // CHECK-NEXT: get_dimension_size
  stablehlo.custom_call @shape_assertion(%p) {has_side_effect = true} : (tensor<i1>) -> ()
  %0 = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %1 = stablehlo.dynamic_pad %0, %v, %s, %s, %s : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %2 = stablehlo.real_dynamic_slice %1, %s, %s, %s : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %3 = stablehlo.dynamic_reshape %2, %s : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %4 = stablehlo.dynamic_broadcast_in_dim %3, %s, dims = [0] : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %5 = stablehlo.set_dimension_size %4, %n, dim = 0 : (tensor<?xf32>, tensor<i32>) -> tensor<?xf32>
  %6:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %n) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  %7 = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  return %5, %6#0, %7 : tensor<?xf32>, tensor<?xf32>, tensor<i32>
}

// CHECK-LABEL: @computed_start
func.func @computed_start(%x: tensor<9xf32>, %p: tensor<1xi1>) -> tensor<3xf32> {
  // CHECK: stablehlo.dynamic_slice %arg0, %{{.*}}, sizes = [3]
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %three = stablehlo.constant dense<3> : tensor<1xi32>
  %start = stablehlo.convert %p : (tensor<1xi1>) -> tensor<1xi32>
  %limit = stablehlo.add %start, %three : tensor<1xi32>
  %0 = stablehlo.real_dynamic_slice %x, %start, %limit, %one : (tensor<9xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @bounded
func.func @bounded(%x: tensor<4x3xf32>, %p: tensor<i1>) -> (tensor<2x3xf32>, tensor<i32>) {
  // CHECK-DAG: %[[CUT:.*]] = stablehlo.slice %arg0 [0:2, 0:3]
  // CHECK-DAG: %[[N:.*]] = stablehlo.convert %arg1
  // CHECK: return %[[CUT]], %[[N]]
  %two = stablehlo.constant dense<2> : tensor<i32>
  %n = stablehlo.convert %p : (tensor<i1>) -> tensor<i32>
  %0 = stablehlo.set_dimension_size %x, %two, dim = 0 : (tensor<4x3xf32>, tensor<i32>) -> tensor<2x3xf32>
  %1 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<4x3xf32>, tensor<i32>) -> tensor<?x3xf32, #stablehlo.bounds<4, ?>>
  %2 = stablehlo.get_dimension_size %1, dim = 0 : (tensor<?x3xf32, #stablehlo.bounds<4, ?>>) -> tensor<i32>
  return %0, %2 : tensor<2x3xf32>, tensor<i32>
}

// CHECK-LABEL: @exported
func.func @exported(%x: tensor<5xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: mhlo.topk(%arg0, k = 2)
  // CHECK-NEXT: return
  %true = stablehlo.constant dense<true> : tensor<i1>
  %two = stablehlo.constant dense<2> : tensor<i32>
  stablehlo.custom_call @shape_assertion(%true) {has_side_effect = true} : (tensor<i1>) -> ()
  %0:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %two) : (tensor<5xf32>, tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>)
  return %0#0 : tensor<2xf32>
}
