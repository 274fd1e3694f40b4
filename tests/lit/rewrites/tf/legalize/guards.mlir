// RUN: xhlo-opt %s --xhlo-optimize --check-rewrites | filecheck %s
// RUN: xhlo-opt %s --xhlo-optimize --xla-legalize-tf --check-rewrites | filecheck %s --check-prefix=PLAIN
// RUN: xhlo-opt %s --xhlo-to-loops --convert-loop-to-scf --check-rewrites | xhlo-opt | filecheck %s --check-prefix=SCF

// PLAIN: func.func @computed_index(
// PLAIN-NOT: mhlo.compare
// PLAIN-NOT: xhlo.guard

// CHECK-LABEL: func.func @computed_index(
// CHECK: mhlo.custom_call @xhlo.guard(%{{.*}}, %arg1)
// CHECK-SAME: "'tf.Gather' op has index {}, which is not in [0, 3)"
// CHECK-NOT: xhlo.guard
// SCF: cf.assert %{{.*}}, "'tf.Gather' op has index
func.func @computed_index(%x: tensor<3xf32>, %i: tensor<i32>) -> (tensor<f32>, tensor<f32>) {
  %0 = "tf.Gather"(%x, %i) : (tensor<3xf32>, tensor<i32>) -> tensor<f32>
  %1 = "tf.Gather"(%x, %i) : (tensor<3xf32>, tensor<i32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: func.func @checks_that_hold(
// CHECK-NOT: xhlo.guard
func.func @checks_that_hold(%x: tensor<1000xi32>) -> tensor<2xi32> {
  %two = "tf.Const"() <{value = dense<2> : tensor<1000xi32>}> : () -> tensor<1000xi32>
  %at = "tf.Const"() <{value = dense<[999, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Div"(%x, %two) : (tensor<1000xi32>, tensor<1000xi32>) -> tensor<1000xi32>
  %1 = "tf.Gather"(%0, %at) : (tensor<1000xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// Of two unused divisions, TensorFlow runs only the one that the fetch waits for.
// CHECK-LABEL: func.func @control_edge(
// CHECK-NOT: tf.Mod
// CHECK: xhlo.guard{{.*}}tf.Div
// CHECK-NEXT: return %arg0
func.func @control_edge(%x: tensor<i32>, %y: tensor<i32>) -> tensor<i32> {
  %0 = tf_executor.graph {
    %r, %unheeded = tf_executor.island wraps "tf.Mod"(%y, %x) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %q, %awaited = tf_executor.island wraps "tf.Div"(%x, %y) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tf_executor.fetch %x, %awaited : tensor<i32>, !tf_executor.control
  }
  return %0 : tensor<i32>
}

// CHECK-LABEL: func.func @folded_later(
// CHECK-NEXT: return %arg0
func.func @folded_later(%x: tensor<i32>) -> tensor<i32> {
  %two = mhlo.constant dense<2> : tensor<i32>
  %holds = mhlo.compare LE, %two, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  mhlo.custom_call @xhlo.guard(%holds, %x) {has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  return %x : tensor<i32>
}

// Where the slices are empty, TensorFlow does not look at the indices.
// CHECK-LABEL: func.func @empty_slices(
// CHECK-NOT: xhlo.guard
// CHECK: return
func.func @empty_slices(%x: tensor<0x5xi32>, %i: tensor<2xi64>) -> tensor<0x2xi32> {
  %axis = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.GatherV2"(%x, %i, %axis) : (tensor<0x5xi32>, tensor<2xi64>, tensor<i32>) -> tensor<0x2xi32>
  return %0 : tensor<0x2xi32>
}
