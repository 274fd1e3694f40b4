"""A program for `check_rule`, which cannot make up loops like this one."""

WASTEFUL_LOOP = """
func.func @main(%x: tensor<5xf32>, %y: tensor<9xf32>, %z: tensor<1xf32>) -> tensor<9xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %five = stablehlo.constant dense<5> : tensor<i32>
  %r:4 = stablehlo.while(%i = %zero, %all = %y, %twin = %z, %dead = %z)
      : tensor<i32>, tensor<9xf32>, tensor<1xf32>, tensor<1xf32>
  cond {
    %go = stablehlo.compare LT, %i, %five : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %at = stablehlo.remainder %i, %five : tensor<i32>
    %row = stablehlo.dynamic_slice %x, %at, sizes = [1]
      : (tensor<5xf32>, tensor<i32>) -> tensor<1xf32>
    %invariant = stablehlo.negate %z : tensor<1xf32>
    %squared = stablehlo.multiply %row, %row : tensor<1xf32>
    %old = stablehlo.slice %all [4:5] : (tensor<9xf32>) -> tensor<1xf32>
    %new = stablehlo.subtract %squared, %twin : tensor<1xf32>
    %sum = stablehlo.add %old, %invariant : tensor<1xf32>
    %first = stablehlo.dynamic_update_slice %all, %new, %five
      : (tensor<9xf32>, tensor<1xf32>, tensor<i32>) -> tensor<9xf32>
    stablehlo.return %next, %first, %sum, %sum
      : tensor<i32>, tensor<9xf32>, tensor<1xf32>, tensor<1xf32>
  }
  return %r#1 : tensor<9xf32>
}"""
