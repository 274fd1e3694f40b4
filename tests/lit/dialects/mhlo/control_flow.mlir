// RUN: xhlo-opt %s | FileCheck %s
// RUN: xhlo-opt %s --mlir-print-op-generic --stablehlo-legalize-to-hlo | xhlo-opt | FileCheck %s --check-prefix=MHLO

// CHECK-LABEL: @loops
// MHLO-LABEL: @loops
func.func @loops(%n: tensor<i32>, %x: tensor<3xf32>, %p: tensor<i1>) -> tensor<3xf32> {
  // CHECK: %0:2 = stablehlo.while(%iterArg = %arg0, %iterArg_0 = %arg1) : tensor<i32>, tensor<3xf32> attributes {note}
  // CHECK-NEXT: cond {
  // CHECK: } do {
  // MHLO: mhlo.while(%iterArg = %arg0, %iterArg_0 = %arg1) : tensor<i32>, tensor<3xf32> attributes {note}
  %0:2 = stablehlo.while(%i = %n, %y = %x) : tensor<i32>, tensor<3xf32> attributes {note}
  cond {
    stablehlo.return %p : tensor<i1>
  } do {
    stablehlo.return %i, %y : tensor<i32>, tensor<3xf32>
  }
  // CHECK: stablehlo.while()
  stablehlo.while() cond { stablehlo.return %p : tensor<i1> } do { stablehlo.return }
  // CHECK: "stablehlo.if"(%arg2) ({
  %1 = "stablehlo.if"(%p) ({
    stablehlo.return %x : tensor<3xf32>
  }, {
    stablehlo.return %0#1 : tensor<3xf32>
  }) : (tensor<i1>) -> tensor<3xf32>
  // CHECK: "stablehlo.case"(%arg0) ({
  %2 = "stablehlo.case"(%n) ({
    stablehlo.return %1 : tensor<3xf32>
  }) : (tensor<i32>) -> tensor<3xf32>
  // CHECK: "stablehlo.map"(%2) <{dimensions = array<i64: 0>}>
  // MHLO: "mhlo.map"(%2) <{dimensions = dense<0> : tensor<1xi64>}>
  %3 = "stablehlo.map"(%2) ({
  ^bb0(%e: tensor<f32>):
    stablehlo.return %e : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<3xf32>) -> tensor<3xf32>
  // CHECK: stablehlo.optimization_barrier {note} %3, %arg0 : tensor<3xf32>, tensor<i32>
  %4:2 = stablehlo.optimization_barrier {note} %3, %n : tensor<3xf32>, tensor<i32>
  // CHECK: stablehlo.optimization_barrier()
  stablehlo.optimization_barrier()
  return %4#0 : tensor<3xf32>
}

// CHECK-LABEL: @tuples
// MHLO-LABEL: @tuples
func.func @tuples(%x: tensor<3xf32>) -> !stablehlo.token {
  // CHECK-NEXT: %0 = stablehlo.create_token : !stablehlo.token
  // CHECK-NEXT: %1 = stablehlo.after_all %0, %0 : !stablehlo.token
  // CHECK-NEXT: %2 = stablehlo.tuple %arg0, %1 : tuple<tensor<3xf32>, !stablehlo.token>
  // CHECK-NEXT: stablehlo.get_tuple_element %2[1] : (tuple<tensor<3xf32>, !stablehlo.token>) -> !stablehlo.token
  // MHLO: mhlo.tuple %arg0, %1 : tuple<tensor<3xf32>, !mhlo.token>
  %0 = stablehlo.create_token : !stablehlo.token
  %1 = stablehlo.after_all %0, %0 : !stablehlo.token
  %2 = stablehlo.tuple %x, %1 : tuple<tensor<3xf32>, !stablehlo.token>
  %3 = stablehlo.get_tuple_element %2[1] : (tuple<tensor<3xf32>, !stablehlo.token>) -> !stablehlo.token
  // CHECK-NEXT: stablehlo.tuple : tuple<>
  %4 = stablehlo.tuple : tuple<>
  return %3 : !stablehlo.token
}

// CHECK-LABEL: @calls
// MHLO-LABEL: @calls
func.func @calls(%x: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK-NEXT: stablehlo.custom_call @"my kernel"(%arg0) {has_side_effect = true, output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} :
  // MHLO-NEXT: [#mhlo.output_operand_alias<
  %0 = stablehlo.custom_call @"my kernel"(%x) {has_side_effect = true, output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} : (tensor<3xf32>) -> tensor<3xf32>
  // CHECK-NEXT: stablehlo.composite "my.op" %0 {composite_attributes = {n = 2 : i64}, decomposition = @calls, version = 1 : i32} :
  %1 = stablehlo.composite "my.op" %0 {composite_attributes = {n = 2 : i64}, decomposition = @calls, version = 1 : i32} : (tensor<3xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @sizes
// MHLO-LABEL: @sizes
func.func @sizes(%x: tensor<4x3xf32>, %v: tensor<f32>, %s: tensor<2xi32>, %n: tensor<i32>) {
  // CHECK-NEXT: stablehlo.dynamic_iota %arg2, dim = 1 : (tensor<2xi32>) -> tensor<?x?xf32>
  // CHECK-NEXT: stablehlo.dynamic_pad %arg0, %arg1, %arg2, %arg2, %arg2 :
  // CHECK-NEXT: stablehlo.real_dynamic_slice %arg0, %arg2, %arg2, %arg2 :
  // CHECK-NEXT: stablehlo.set_dimension_size %arg0, %arg3, dim = 0 : (tensor<4x3xf32>, tensor<i32>) -> tensor<?x3xf32, #stablehlo.bounds<4, ?>>
  // MHLO: "mhlo.set_dimension_size"{{.*}} -> tensor<?x3xf32, #mhlo.type_extensions<bounds = [4, ?]>>
  %0 = stablehlo.dynamic_iota %s, dim = 1 : (tensor<2xi32>) -> tensor<?x?xf32>
  %1 = stablehlo.dynamic_pad %x, %v, %s, %s, %s : (tensor<4x3xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %2 = stablehlo.real_dynamic_slice %x, %s, %s, %s : (tensor<4x3xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %3 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<4x3xf32>, tensor<i32>) -> tensor<?x3xf32, #stablehlo.bounds<4, ?>>
  return
}

// CHECK-LABEL: @collectives
// MHLO-LABEL: @collectives
func.func @collectives(%x: tensor<2x4xf32>, %t: !stablehlo.token) {
  // CHECK: "stablehlo.all_gather"(%arg0) <{all_gather_dim = 1 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, {{.*}}, use_global_device_ids}>
  // MHLO: #mhlo.channel_handle<handle = 1, type = 0>
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, use_global_device_ids} : (tensor<2x4xf32>) -> tensor<2x8xf32>
  // CHECK: "stablehlo.all_reduce"
  %1 = "stablehlo.all_reduce"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  // CHECK: "stablehlo.reduce_scatter"
  %2 = "stablehlo.reduce_scatter"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) {scatter_dimension = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x4xf32>) -> tensor<2x2xf32>
  // CHECK: "stablehlo.all_to_all"
  %3 = "stablehlo.all_to_all"(%x) {split_dimension = 1 : i64, concat_dimension = 0 : i64, split_count = 2 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x4xf32>) -> tensor<4x2xf32>
  // CHECK: "stablehlo.collective_broadcast"
  %4 = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  // CHECK: "stablehlo.collective_permute"
  %5 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  // CHECK: "stablehlo.infeed"
  %6:2 = "stablehlo.infeed"(%t) {infeed_config = ""} : (!stablehlo.token) -> (tensor<2xi32>, !stablehlo.token)
  // CHECK: "stablehlo.outfeed"
  %7 = "stablehlo.outfeed"(%x, %t) {outfeed_config = ""} : (tensor<2x4xf32>, !stablehlo.token) -> !stablehlo.token
  // CHECK: "stablehlo.send"
  %8 = "stablehlo.send"(%x, %t) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true} : (tensor<2x4xf32>, !stablehlo.token) -> !stablehlo.token
  // CHECK: "stablehlo.recv"
  %9:2 = "stablehlo.recv"(%t) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 3>, is_host_transfer = true} : (!stablehlo.token) -> (tensor<2xi32>, !stablehlo.token)
  // CHECK: stablehlo.partition_id : tensor<ui32>
  // CHECK: stablehlo.replica_id : tensor<ui32>
  %10 = stablehlo.partition_id : tensor<ui32>
  %11 = stablehlo.replica_id : tensor<ui32>
  return
}
