func.func @fold() -> i32 {
  %a = arith.constant 2 : i32
  %b = arith.addi %a, %a : i32
  return %b : i32
}
func.func @twice(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}
func.func @loop(%n: index, %m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = func.call @fold() : () -> i32
    memref.store %v, %m[%i] : memref<?xi32>
  }
  return
}
