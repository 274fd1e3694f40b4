// RUN: xhlo-opt %s --split-input-file --tf-saved-model-freeze-global-tensors | FileCheck %s

!handle = tensor<!tf_type.resource<tensor<2xf32>>>
module attributes {tf_saved_model.semantics} {
  // CHECK-NOT: "weights"
  "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "weights", type = tensor<2xf32>, value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> ()
  // CHECK: sym_name = "total"
  "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "total", type = tensor<2xf32>, value = dense<0.0> : tensor<2xf32>}> : () -> ()

  // CHECK-NEXT: func.func @serve(%arg0: {{.*}}bound_input = @total}) -> tensor<2xf32>
  // CHECK-NEXT: %cst = "tf.Const"() <{value = dense<[1.000000e+00, 2.000000e+00]>
  // CHECK-NEXT: "tf.AssignVariableOp"(%arg0, %cst)
  // CHECK-NEXT: return %cst
  func.func @serve(%w: !handle {tf_saved_model.bound_input = @weights}, %t: !handle {tf_saved_model.bound_input = @total}) -> tensor<2xf32> {
    %0 = "tf.Cast"(%w) : (!handle) -> tensor<!tf_type.resource>
    %1 = "tf.StatefulPartitionedCall"(%0) {f = @read} : (tensor<!tf_type.resource>) -> tensor<2xf32>
    "tf.AssignVariableOp"(%t, %1) : (!handle, tensor<2xf32>) -> ()
    return %1 : tensor<2xf32>
  }
  func.func private @read(%w: tensor<*x!tf_type.resource>) -> tensor<2xf32> {
    %0 = "tf.ReadVariableOp"(%w) : (tensor<*x!tf_type.resource>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}

// -----

// An initializer that does nothing goes, unless something calls it.
// CHECK-LABEL: module attributes {tf_saved_model.semantics, two}
// CHECK-NEXT: func.func @called()
// CHECK-NOT: @unneeded
module attributes {tf_saved_model.semantics, two} {
  "tf_saved_model.session_initializer"() <{initializers = [@called, @unneeded]}> : () -> ()
  func.func @called() {
    return
  }
  func.func @unneeded() {
    "tf.NoOp"() : () -> ()
    return
  }
  func.func @main() {
    call @called() : () -> ()
    return
  }
}
