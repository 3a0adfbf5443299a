; Each kind of instruction, constant and type, in text that LLVM 19 to 23 all read.
target triple = "x86_64-unknown-linux-gnu"

%pair = type { i32, ptr }
%"odd name" = type <{ i8, [2 x %pair] }>
%hidden = type opaque

@counter = dso_local global i32 7, align 4
@format = private unnamed_addr constant [5 x i8] c"%d\22\0A\00"
@0 = internal constant [3 x i16] [i16 1, i16 -2, i16 3]
@reals = constant { float, double, half, bfloat, x86_fp80, fp128, double } { float 0x3FB99999A0000000, double 1.5, half 0xH3C00, bfloat 0xR3F80, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, double 0x7FF8000000000000 }
@table = weak global [2 x %pair] [%pair { i32 1, ptr @counter }, %pair zeroinitializer]
@packed = external global %"odd name"
@secret = external thread_local global %hidden
@wide = global i128 -170141183460469231731687303715884105728
@inside = global ptr getelementptr inbounds (i8, ptr @table, i64 16)
@number = global i64 ptrtoint (ptr @counter to i64)
@lanes = addrspace(1) global <2 x float> <float 1.0, float 2.5>
@same = global <2 x i32> <i32 4, i32 4>
@target = global ptr blockaddress(@control, %other)
@alias = alias i32, ptr @counter

declare i32 @printf(ptr, ...)
declare i32 @personality(...)
declare void @odd(<vscale x 4 x i32>, ptr addrspace(3), target("spirv.Image", float, 1), {})

define i32 @sum(ptr %data, i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %2, %loop ]
  %0 = getelementptr inbounds i32, ptr %data, i32 %i
  %1 = load i32, ptr %0, align 4
  %2 = add i32 %total, %1
  %next = add nuw nsw i32 %i, 1
  %done = icmp sge i32 %next, %n
  br i1 %done, label %3, label %loop

3:
  %4 = call i32 (ptr, ...) @printf(ptr @format, i32 %2)
  ret i32 %2
}

define internal float @arithmetic(i32 %0, float %"a b", <4 x i32> %v) {
  %2 = sdiv exact i32 %0, -3
  %3 = or disjoint i32 %2, 1
  %4 = fneg nnan ninf float %"a b"
  %5 = fmul fast float %4, 2.0
  %6 = fcmp ult float %5, 0.0
  %7 = select i1 %6, i32 %3, i32 poison
  %8 = zext nneg i32 %7 to i64
  %9 = trunc nuw i64 %8 to i8
  %10 = inttoptr i64 %8 to ptr
  %11 = ptrtoint ptr %10 to i64
  %12 = insertelement <4 x i32> %v, i32 undef, i64 0
  %13 = shufflevector <4 x i32> %12, <4 x i32> %v, <2 x i32> <i32 5, i32 poison>
  %14 = extractelement <2 x i32> %13, i8 %9
  %15 = insertvalue %pair undef, ptr null, 1
  %16 = extractvalue %pair %15, 0
  %17 = freeze i1 true
  %18 = select nnan i1 %6, float %4, float %5
  %19 = fcmp ninf oge float %18, 1.0
  %20 = call nsz arcp float @arithmetic(i32 1, float %18, <4 x i32> zeroinitializer)
  br label %21

21:
  %22 = phi contract float [ %20, %1 ]
  ret float %22
}

define void @memory(ptr %p, i64 %n) {
  %one = alloca %pair, align 8
  %some = alloca i8, i64 %n, align 16
  store volatile i32 1, ptr %one, align 4
  store atomic i64 %n, ptr %p release, align 8
  %seen = load atomic i32, ptr %p acquire, align 4
  %old = atomicrmw umax ptr %p, i32 2 monotonic, align 4
  %wrap = atomicrmw volatile udec_wrap ptr %p, i32 2 seq_cst, align 16
  %swap = cmpxchg weak ptr %p, i32 %seen, i32 %old acq_rel monotonic, align 4
  fence seq_cst
  %field = getelementptr %pair, ptr %one, i64 0, i32 1
  %next = va_arg ptr %p, i32
  tail call void @memory(ptr %field, i64 0)
  %bundled = call i32 (...) @personality(i32 1, ptr %p) [ "deopt"(i32 2, i32 3), "none"(), "more"(ptr %p) ]
  call void asm sideeffect "nop", "~{memory}"()
  ret void
}

define void @control(i32 %x, ptr %to) personality ptr @personality {
entry:
  switch i32 %x, label %other [
    i32 1, label %call
    i32 2, label %end
  ]

other:
  indirectbr ptr %to, [label %end, label %other]

call:
  invoke void @memory(ptr %to, i64 1) to label %end unwind label %pad

pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught

end:
  unreachable
}
