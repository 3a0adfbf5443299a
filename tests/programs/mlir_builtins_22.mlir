// What MLIR 22 has and MLIR 19 lacks.
"t.newer"() {
  floats = [1.5 : f4E2M1FN, -7.5 : f6E2M3FN, 28.0 : f6E3M2FN, 0.5 : f8E3M4, 4.0 : f8E8M0FNU, dense<[1.0, -6.0]> : tensor<2xf4E2M1FN>],
  ranges = [loc("f":1), loc("f":1:2 to :9), loc("f":1:2 to 3:4)],
  llvm = [!llvm.x86_amx, #llvm.undef, #llvm.zero, #llvm.poison, #llvm.uwtableKind<async>]
} : () -> ()
