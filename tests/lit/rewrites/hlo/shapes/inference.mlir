// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --tf-shape-inference --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @permutation_from_rank({{.*}}) -> tensor<4x?x2xf32>
// CHECK-NEXT: %cst = "tf.Const"() <{value = dense<[2, 1, 0]>
// CHECK-NEXT: "tf.Transpose"(%arg0, %cst)
func.func @permutation_from_rank(%x: tensor<2x?x4xf32>) -> tensor<*xf32> {
  %down = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %rank = "tf.Rank"(%x) : (tensor<2x?x4xf32>) -> tensor<i32>
  %last = "tf.AddV2"(%rank, %down) : (tensor<i32>, tensor<i32>) -> tensor<*xi32>
  %perm = "tf.Range"(%last, %down, %down) : (tensor<*xi32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
  %0 = "tf.Transpose"(%x, %perm) : (tensor<2x?x4xf32>, tensor<?xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @partly_known({{.*}}) -> (tensor<?x12xf32>, tensor<i32>)
// CHECK: "tf.Shape"
// CHECK-NOT: "tf.Prod"
// CHECK: "tf.Const"() <{value = dense<12>
func.func @partly_known(%x: tensor<?x3x4xf32>) -> (tensor<*xf32>, tensor<i32>) {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %shape = "tf.Shape"(%x) : (tensor<?x3x4xf32>) -> tensor<3xi32>
  %size:3 = "tf.Unpack"(%shape) : (tensor<3xi32>) -> (tensor<i32>, tensor<i32>, tensor<i32>)
  %rest = "tf.Pack"(%size#1, %size#2) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %count = "tf.Prod"(%rest, %zero) : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
  %flat = "tf.Pack"(%size#0, %count) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %0 = "tf.Reshape"(%x, %flat) : (tensor<?x3x4xf32>, tensor<2xi32>) -> tensor<*xf32>
  return %0, %count : tensor<*xf32>, tensor<i32>
}

// CHECK-LABEL: func.func @size_through_floats({{.*}}) -> tensor<3xf32>
func.func @size_through_floats(%x: tensor<f32>) -> tensor<?xf32> {
  %half = "tf.Const"() {value = dense<2.5> : tensor<1xf32>} : () -> tensor<1xf32>
  %up = "tf.Ceil"(%half) : (tensor<1xf32>) -> tensor<1xf32>
  %size = "tf.Cast"(%up) : (tensor<1xf32>) -> tensor<1xi32>
  %0 = "tf.Fill"(%size, %x) : (tensor<1xi32>, tensor<f32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// With no size to find, floats are left alone.
// CHECK-LABEL: func.func @all_known
// CHECK: "tf.Ceil"
func.func @all_known() -> tensor<f32> {
  %half = "tf.Const"() {value = dense<2.5> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.Ceil"(%half) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @through_islands({{.*}}) -> tensor<3x2xf32>
func.func @through_islands(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = tf_executor.graph {
    %t:2 = tf_executor.island wraps "tf.Transpose"(%n#0, %p#0) : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
    %n:2 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<2x3xf32>) -> tensor<*xf32>
    %p:2 = tf_executor.island wraps "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    tf_executor.fetch %t#0 : tensor<*xf32>
  }
  return %0 : tensor<*xf32>
}

// One value keeps its shape, and the other grows along one axis.
// CHECK-LABEL: func.func @loop({{.*}}) -> (tensor<2x3xf32>, tensor<?x3xf32>)
// CHECK: mhlo.while({{.*}}) : tensor<2x3xf32>, tensor<?x3xf32>
func.func @loop(%x: tensor<2x3xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %any = tensor.cast %x : tensor<2x3xf32> to tensor<?x?xf32>
  %0:2 = mhlo.while(%a = %any, %b = %any) : tensor<?x?xf32>, tensor<?x?xf32>
  cond {
    %rows = "mhlo.get_dimension_size"(%b) {dimension = 0 : i64} : (tensor<?x?xf32>) -> tensor<i32>
    %six = mhlo.constant dense<6> : tensor<i32>
    %more = mhlo.compare LT, %rows, %six : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %more : tensor<i1>
  } do {
    %1 = mhlo.negate %a : tensor<?x?xf32>
    %2 = "mhlo.concatenate"(%a, %b) {dimension = 0 : i64} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    mhlo.return %1, %2 : tensor<?x?xf32>, tensor<?x?xf32>
  }
  return %0#0, %0#1 : tensor<?x?xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: func.func @branches({{.*}}) -> tensor<2x?xf32>
func.func @branches(%p: tensor<i1>, %x: tensor<2x3xf32>, %y: tensor<2x4xf32>) -> tensor<*xf32> {
  %0 = "tf.IfRegion"(%p) ({
    "tf.Yield"(%x) : (tensor<2x3xf32>) -> ()
  }, {
    "tf.Yield"(%y) : (tensor<2x4xf32>) -> ()
  }) : (tensor<i1>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// A function is copied for each set of argument types.
// CHECK-LABEL: func.func @calls({{.*}}) -> (tensor<2xf32>, tensor<3xf32>)
// CHECK-NEXT: call @neg(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT: "tf.While"(%arg1) <{body = @neg_2, cond = @cond}> : (tensor<3xf32>) -> tensor<3xf32>
// CHECK-DAG: func.func private @neg(%arg0: tensor<2xf32>) -> tensor<2xf32>
// CHECK-DAG: func.func private @neg_2(%arg0: tensor<3xf32>) -> tensor<3xf32>
func.func @calls(%x: tensor<2xf32>, %y: tensor<3xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %any = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  %0 = call @neg(%any) : (tensor<*xf32>) -> tensor<*xf32>
  %1 = "tf.While"(%y) {cond = @cond, body = @neg} : (tensor<3xf32>) -> tensor<*xf32>
  return %0, %1 : tensor<*xf32>, tensor<*xf32>
}
func.func private @neg(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Neg"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
func.func private @cond(%x: tensor<*xf32>) -> tensor<i1> {
  %0 = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  return %0 : tensor<i1>
}

// -----

func.func @mismatch(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = "tf.Neg"(%x) : (tensor<2x3xf32>) -> tensor<*xf32>
  // expected-error @+1 {{'tf.MatMul' op}}
  %1 = "tf.MatMul"(%0, %0) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
