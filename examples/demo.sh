#!/bin/sh
# One program at each level, and then its answer.
set -e
cd "$(dirname "$0")"
step() {
  title=$1
  shift
  printf '\n=== %s\n$ %s\n' "$title" "$*"
  "$@"
}

step "TensorFlow" xhlo-opt matmul.mlir
step "MHLO" xhlo-opt matmul.mlir --xla-legalize-tf
step "Optimised MHLO" xhlo-opt matmul.mlir --xhlo-optimize
step "Loops" xhlo-opt matmul.mlir --xhlo-to-loops
step "The answer" xhlo-run matmul.mlir --input '[[1,2],[3,4],[5,6]]' --input '[[1,0,0],[0,1,0],[0,0,1],[1,1,1]]'
