// RUN: xhlo-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @islands
// CHECK-NEXT: %0 = tf_executor.graph {
// CHECK-NEXT: %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) {shapes = [#tf_type.shape<>, #tf_type.shape<0x?x3>, #tf_type.shape<*>]} : (tensor<2xf32>) -> tensor<*xf32>
// CHECK-NEXT: %control_0 = tf_executor.island(%control) wraps "tf.NoOp"() {f = #tf_type.func<@islands, {}>} : () -> ()
// CHECK-NEXT: %outputs_1:2, %control_2 = tf_executor.island(%control_0) {
// CHECK-NEXT: %1 = "tf.Abs"(%outputs)
// CHECK-NEXT: tf_executor.yield %1, %arg0 : tensor<*xf32>, tensor<2xf32>
// CHECK: tf_executor.fetch %outputs_1#0, %control_2 : tensor<*xf32>, !tf_executor.control
func.func @islands(%x: tensor<2xf32>) -> tensor<*xf32> {
  %0 = tf_executor.graph {
    %a:2 = tf_executor.island wraps "tf.Neg"(%x) {shapes = [#tf_type.shape<>, #tf_type.shape<0x?x3>, #tf_type.shape<*>]} : (tensor<2xf32>) -> tensor<*xf32>
    %b = tf_executor.island(%a#1) wraps "tf.NoOp"() {f = #tf_type.func<@islands, {}>} : () -> ()
    %c:3 = tf_executor.island(%b) {
      %1 = "tf.Abs"(%a#0) : (tensor<*xf32>) -> tensor<*xf32>
      tf_executor.yield %1, %x : tensor<*xf32>, tensor<2xf32>
    }
    tf_executor.fetch %c#0, %c#2 : tensor<*xf32>, !tf_executor.control
  }
  return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: func.func @frames
// CHECK: "tf_executor.Enter"(%arg0) {frame_name = "loop", is_constant = true, parallel_iterations = 4 : i64}
// CHECK: "tf_executor.Switch"({{.*}}) : (tensor<f32>, tensor<i1>) -> (tensor<f32>, tensor<f32>, !tf_executor.control)
// CHECK: "tf_executor.NextIteration.Sink"({{.*}}) : (!tf_executor.token, tensor<f32>, !tf_executor.control) -> ()
func.func @frames(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %next:3 = tf_executor.NextIteration.Source : tensor<f32>
    %in:2 = tf_executor.Enter %x frame "loop" parallel_iterations 4 constant : tensor<f32>
    %merged:3 = tf_executor.Merge %in#0, %next#0 : tensor<f32>
    %go:2 = tf_executor.LoopCond %p : tensor<i1>
    %way:3 = tf_executor.Switch %merged#0, %go#0 : tensor<f32>
    tf_executor.NextIteration.Sink[%next#1] %way#1, %go#1 : tensor<f32>
    %out:2 = tf_executor.Exit %way#0 : tensor<f32>
    tf_executor.fetch %out#0 : tensor<f32>
  }
  return %0 : tensor<f32>
}

// -----

func.func @cycle_of_data() {
  tf_executor.graph {
    // expected-error @+1 {{the graph has a cycle}}
    %a:2 = tf_executor.island wraps "tf.Identity"(%b#0) : (tensor<1xi32>) -> tensor<1xi32>
    %b:2 = tf_executor.island wraps "tf.Identity"(%a#0) : (tensor<1xi32>) -> tensor<1xi32>
    %c:2 = tf_executor.island wraps "tf.Reshape"(%a#0, %a#0) : (tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  }
  return
}

// -----

func.func @waits_for_itself() {
  tf_executor.graph {
    // expected-error @+1 {{the graph has a cycle}}
    %a = tf_executor.island(%a) wraps "tf.NoOp"() : () -> ()
  }
  return
}

// -----

func.func @loose_op() {
  // expected-error @+1 {{holds 'tf.NoOp' outside any island}}
  tf_executor.graph {
    "tf.NoOp"() : () -> ()
  }
  return
}

// -----

// expected-error @+1 {{expected a shape such as 2x?x3 or *, but got '2xy'}}
func.func private @bad_shape() attributes {shape = #tf_type.shape<2xy>}
