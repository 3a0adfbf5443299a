; What LLVM 23 added.
@reals = global [7 x float] [float 0.1, float f0x3EAAAAAB, float -inf, float +qnan, float -nan(0x12), float +snan(0x1), float -0.0]
@wide = global { x86_fp80, fp128, ppc_fp128, half } { x86_fp80 +qnan, fp128 +snan(0x5), ppc_fp128 -inf, half +nan(0x1) }
@byte = global b8 200
@bit = global b1 1
@text = global [2 x b8] [b8 65, b8 3]
@shorts = global [2 x b16] [b16 65535, b16 3]
@lanes = global <2 x b32> splat (b32 7)
@nulls = global <2 x ptr> zeroinitializer
@zeros = global <2 x float> zeroinitializer
@ones = global <2 x float> splat (float 1.0)

define void @newer(ptr %p, <2 x float> %v, float %f) {
  %a = atomicrmw volatile elementwise fadd ptr %p, <2 x float> %v monotonic
  %b = atomicrmw fminimumnum ptr %p, float %f acquire
  %c = atomicrmw usub_sat ptr %p, i32 1 release
  %d = uitofp nsz nneg i32 %c to float
  %e = sitofp afn i32 %c to float
  %g = fpext reassoc float %f to double
  %h = fptrunc fast double %g to half
  %i = ptrtoaddr ptr %p to i64
  %j = icmp samesign ult i64 %i, 4
  %k = load b32, ptr %p
  %l = getelementptr nusw nuw i8, ptr %p, i64 %i
  ret void
}
