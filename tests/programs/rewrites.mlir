// For mlir_rewrites.cc.
%a, %b = "user.source"() : () -> (i32, i32)
%product = arith.muli %a, %b : i32 // STOP replaced
%difference = arith.subi %product, %b : i32 // STOP changed
"user.note"() : () -> () // STOP erased
%quotient = arith.divsi %difference, %a : i32 // STOP converted
%other = arith.muli %quotient, %a : i32 loc(fused["model.py":2:5, "named"])
%sum = arith.addi %other, %b : i32 // STOP untouched
"user.sink"(%sum) : (i32) -> ()
