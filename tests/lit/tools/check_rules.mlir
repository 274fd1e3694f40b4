// RUN: not xhlo-opt --load %S/Inputs/checked_rules.py --check-rules 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=ERR < %t
// RUN: not xhlo-opt --check-rules 2>&1 | filecheck %s --check-prefix=NONE
// RUN: not xhlo-opt %s --load %S/Inputs/checked_rules.py --check-rules 2>&1 | filecheck %s --check-prefix=PROGRAM

// A wrong rule does not keep the rest from being checked.
// ERR:      error: rule drop_abs changes the result of 'mhlo.abs'
// ERR:      func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
// ERR-NEXT:   stablehlo.abs %arg0
// CHECK-NOT: drop_abs
// CHECK:     drop_copy: right on {{[0-9]+}} programs

// NONE: error: --check-rules has no rules: give it some with --load FILE.py
// PROGRAM: error: --check-rules takes no program or passes
