// RUN: xhlo-opt %s --split-input-file --xla-legalize-tf --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --split-input-file --canonicalize --check-rewrites | FileCheck %s --check-prefix=TF

// The value that the body passes on is no longer carried.
// CHECK-LABEL: func.func @loop
// CHECK: mhlo.while(%iterArg = %{{[0-9]+}}, %iterArg_0 = %arg0) : tensor<i32>, tensor<2x3xf32>
// CHECK: mhlo.subtract %iterArg_0, %arg1
// CHECK-NOT: func.func private
func.func @loop(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %0:3 = "tf.StatelessWhile"(%n, %x, %y) {cond = @cond, body = @body} : (tensor<i32>, tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<i32>, tensor<2x3xf32>, tensor<2x3xf32>)
  return %0#1 : tensor<2x3xf32>
}
func.func private @cond(%n: tensor<i32>, %x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<i32> {
  return %n : tensor<i32>
}
func.func private @body(%n: tensor<i32>, %x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> (tensor<i32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Sub"(%n, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %1 = "tf.Sub"(%x, %y) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = "tf.Identity"(%y) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0, %1, %2 : tensor<i32>, tensor<2x3xf32>, tensor<2x3xf32>
}

// -----

// CHECK-LABEL: func.func @branches
// CHECK: %[[P:.*]] = mhlo.compare NE, %arg0
// CHECK: "mhlo.if"(%[[P]])
// CHECK: "mhlo.case"(%arg1)
// TF-LABEL: func.func @branches
// TF: "tf.If"
// TF: "tf.Case"
func.func @branches(%p: tensor<f32>, %i: tensor<i32>, %x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tf.If"(%p, %x) {then_branch = @neg, else_branch = @abs} : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  %1 = "tf.Case"(%i, %0) {branches = [@abs, @neg]} : (tensor<i32>, tensor<3xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// An index out of range takes the last branch.
// TF-LABEL: func.func @known_branch
// TF-NEXT: "tf.StatefulPartitionedCall"(%arg0) {{.*}}f = @neg
func.func @known_branch(%x: tensor<3xf32>) -> tensor<3xf32> {
  %i = "tf.Const"() {value = dense<-4> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.Case"(%i, %x) {branches = [@abs, @neg]} : (tensor<i32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @call
// CHECK-NEXT: call @neg(%arg0)
func.func @call(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tf.LegacyCall"(%x) {f = @neg} : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func private @neg(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tf.Neg"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func private @abs(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tf.Abs"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// TF-LABEL: func.func @known_region
// TF-NEXT: %0 = "tf.Neg"(%arg0)
// TF-NEXT: return %0
func.func @known_region(%x: tensor<3xf32>) -> tensor<3xf32> {
  %p = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %0 = "tf.IfRegion"(%p) ({
    "tf.Yield"(%x) : (tensor<3xf32>) -> ()
  }, {
    %1 = "tf.Neg"(%x) : (tensor<3xf32>) -> tensor<3xf32>
    "tf.Yield"(%1) : (tensor<3xf32>) -> ()
  }) : (tensor<i1>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @truth
// CHECK-NEXT: %0 = mhlo.constant dense<true>
// CHECK-NEXT: return %arg0, %0
// TF-LABEL: func.func @truth
// TF-NEXT: %0 = "tf.ToBool"(%arg1)
// TF-NEXT: return %arg0, %0
func.func @truth(%p: tensor<i1>, %x: tensor<1xi1>) -> (tensor<i1>, tensor<i1>) {
  %0 = "tf.ToBool"(%p) : (tensor<i1>) -> tensor<i1>
  %1 = "tf.ToBool"(%x) : (tensor<1xi1>) -> tensor<i1>
  return %0, %1 : tensor<i1>, tensor<i1>
}

// CHECK-LABEL: func.func @checks
// CHECK-NEXT: return %arg1, %arg0
// TF-LABEL: func.func @checks
// TF: "tf.Assert"
func.func @checks(%p: tensor<i1>, %x: tensor<3xf32>) -> (tensor<3xf32>, tensor<i1>) {
  %text = "tf.Const"() {value = dense<"no"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
  "tf.Assert"(%p, %x) : (tensor<i1>, tensor<3xf32>) -> ()
  "tf.NoOp"() : () -> ()
  %0 = "tf.CheckNumerics"(%x) {message = "x"} : (tensor<3xf32>) -> tensor<3xf32>
  %1:2 = "tf.IdentityN"(%0, %p) : (tensor<3xf32>, tensor<i1>) -> (tensor<3xf32>, tensor<i1>)
  return %1#0, %1#1 : tensor<3xf32>, tensor<i1>
}

// -----

// CHECK-LABEL: func.func @list
// CHECK: mhlo.dynamic_slice
// CHECK: mhlo.dynamic_update_slice
// CHECK-NOT: "tf.
// CHECK: return
!list = tensor<!tf_type.variant<tensor<*xf32>>>
func.func @list(%x: tensor<4x3xf32>, %i: tensor<i32>) -> tensor<2x3xf32> {
  %any = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %two = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %rows = "tf.TensorListFromTensor"(%x, %any) : (tensor<4x3xf32>, tensor<i32>) -> !list
  %row = "tf.TensorListGetItem"(%rows, %i, %any) : (!list, tensor<i32>, tensor<i32>) -> tensor<*xf32>
  %0 = "tf.TensorListReserve"(%any, %two) : (tensor<i32>, tensor<i32>) -> !list
  %1 = "tf.TensorListSetItem"(%0, %i, %row) : (!list, tensor<i32>, tensor<*xf32>) -> !list
  %2 = "tf.TensorListStack"(%1, %any) : (!list, tensor<i32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// What has no legalization stays: a list from outside, and the branch that gives it.
// CHECK-LABEL: func.func @foreign_list
// CHECK-NEXT: "tf.CaseRegion"
// CHECK: "tf.TensorListLength"
func.func @foreign_list(%list: !list, %i: tensor<i32>) -> tensor<i32> {
  %0 = "tf.CaseRegion"(%i) ({
    "tf.Yield"(%list) : (!list) -> ()
  }) : (tensor<i32>) -> !list
  %1 = "tf.TensorListLength"(%0) : (!list) -> tensor<i32>
  return %1 : tensor<i32>
}
