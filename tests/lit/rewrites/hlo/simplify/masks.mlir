// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

!m = tensor<20x30xf32>

// CHECK-LABEL: @box(
// CHECK-NOT: select
// CHECK: mhlo.slice
// CHECK-NOT: select
func.func @box(%m: !m, %n: !m) -> !m {
  %0 = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<20x30xi32>
  %1 = mhlo.constant dense<2> : tensor<20x30xi32>
  %2 = mhlo.compare GE, %0, %1 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %3 = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<20x30xi32>
  %4 = mhlo.constant dense<9> : tensor<20x30xi32>
  %5 = mhlo.compare LT, %3, %4 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %6 = mhlo.and %2, %5 : tensor<20x30xi1>
  %7 = "mhlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<20x30xi32>
  %8 = mhlo.constant dense<1> : tensor<20x30xi32>
  %9 = mhlo.add %7, %8 : tensor<20x30xi32>
  %10 = mhlo.constant dense<4> : tensor<20x30xi32>
  %11 = mhlo.compare GT, %9, %10 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %12 = mhlo.and %6, %11 : tensor<20x30xi1>
  %13 = mhlo.select %12, %m, %n : tensor<20x30xi1>, !m
  return %13 : !m
}

// CHECK-LABEL: @outside_a_box(
// CHECK-NOT: select
func.func @outside_a_box(%m: !m, %n: !m) -> !m {
  %0 = "mhlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<20x30xi32>
  %1 = mhlo.constant dense<5> : tensor<20x30xi32>
  %2 = mhlo.compare NE, %0, %1 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %3 = mhlo.select %2, %m, %n : tensor<20x30xi1>, !m
  return %3 : !m
}

// CHECK-LABEL: @box_on_a_constant(
// CHECK-NOT: select
func.func @box_on_a_constant(%m: !m) -> !m {
  %0 = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<20x30xi32>
  %1 = mhlo.constant dense<7> : tensor<20x30xi32>
  %2 = mhlo.compare LT, %0, %1 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %3 = mhlo.constant dense<0.0> : !m
  %4 = mhlo.select %2, %m, %3 : tensor<20x30xi1>, !m
  return %4 : !m
}

// CHECK-LABEL: @stored_mask(
// CHECK: mhlo.pad
func.func @stored_mask() -> tensor<20x30xi1> {
  %0 = "mhlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<20x30xi32>
  %1 = mhlo.constant dense<7> : tensor<20x30xi32>
  %2 = mhlo.compare LT, %0, %1 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  return %2 : tensor<20x30xi1>
}

// CHECK-LABEL: @triangle(
// CHECK: mhlo.select
func.func @triangle(%m: !m, %n: !m) -> !m {
  %0 = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<20x30xi32>
  %1 = "mhlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<20x30xi32>
  %2 = mhlo.compare LT, %0, %1 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %3 = mhlo.select %2, %m, %n : tensor<20x30xi1>, !m
  return %3 : !m
}

// CHECK-LABEL: @stripes(
// CHECK: mhlo.select
func.func @stripes(%m: !m, %n: !m) -> !m {
  %0 = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<20x30xi32>
  %1 = mhlo.constant dense<1> : tensor<20x30xi32>
  %2 = mhlo.and %0, %1 : tensor<20x30xi32>
  %3 = mhlo.constant dense<0> : tensor<20x30xi32>
  %4 = mhlo.compare EQ, %2, %3 : (tensor<20x30xi32>, tensor<20x30xi32>) -> tensor<20x30xi1>
  %5 = mhlo.select %4, %m, %n : tensor<20x30xi1>, !m
  return %5 : !m
}

// CHECK-LABEL: @converted_iota(
// CHECK-NEXT: iota{{.*}}xf32>
// CHECK-NEXT: return
func.func @converted_iota() -> !m {
  %0 = "mhlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<20x30xi32>
  %1 = mhlo.convert %0 : (tensor<20x30xi32>) -> !m
  return %1 : !m
}

// The columns are numbered 3, 5, 7 and so on.
// CHECK-LABEL: @part_of_an_iota
// CHECK: "mhlo.slice"(%arg0) {{.*}} -> tensor<50x2xf32>
// CHECK-NOT: select
func.func @part_of_an_iota(%x: tensor<50x9xf32>, %y: tensor<50x9xf32>) -> tensor<50x9xf32> {
  %all = "mhlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<60x21xi32>
  %columns = "mhlo.slice"(%all) <{start_indices = dense<[4, 3]> : tensor<2xi64>, limit_indices = dense<[54, 21]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>}>
    : (tensor<60x21xi32>) -> tensor<50x9xi32>
  %limit = mhlo.constant dense<7> : tensor<50x9xi32>
  %mask = mhlo.compare LT, %columns, %limit : (tensor<50x9xi32>, tensor<50x9xi32>) -> tensor<50x9xi1>
  %r = mhlo.select %mask, %x, %y : tensor<50x9xi1>, tensor<50x9xf32>
  return %r : tensor<50x9xf32>
}
