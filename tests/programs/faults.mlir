// For mlir_faults.cc. The bad op reads like its neighbours, and is not in the first function.
func.func @good(%x: i32) -> i32 {
  %0 = "toy.high"(%x) : (i32) -> i32
  return %0 : i32
}
func.func @bad(%x: i32) -> i32 {
  %0 = "toy.high"(%x) : (i32) -> i32
  %1 = "toy.high"(%0) {bad} : (i32) -> i32
  %2 = "toy.high"(%1) : (i32) -> i32
  return %2 : i32
}
