; What LLVM calls to convert halves, on a CPU with no instruction for that. C libraries do not have these.

declare double @llvm.fabs.f64(double)

; Two roundings give what one would, if the first is to the odd neighbour.
define half @__truncdfhf2(double %exact) {
  %nearest = fptrunc double %exact to float
  %rounded = fpext float %nearest to double
  %size = call double @llvm.fabs.f64(double %exact)
  %rounded_size = call double @llvm.fabs.f64(double %rounded)
  %went_up = fcmp ogt double %rounded_size, %size
  %inexact = fcmp one double %rounded, %exact
  %excess = zext i1 %went_up to i32
  %sticky = zext i1 %inexact to i32
  %bits = bitcast float %nearest to i32
  %truncated = sub i32 %bits, %excess
  %odd = or i32 %truncated, %sticky
  %single = bitcast i32 %odd to float
  %result = fptrunc float %single to half
  ret half %result
}

; These two serve an x86 without F16C.

define float @__extendhfsf2(half %value) {
  %narrow = bitcast half %value to i16
  %bits = sext i16 %narrow to i32
  %sign = and i32 %bits, u0x80000000
  %shifted = shl i32 %bits, 13
  %magnitude = and i32 %shifted, u0x0FFFE000
  %tiny = bitcast i32 %magnitude to float
  %scaled = fmul float %tiny, 0x46F0000000000000  ; 2 ** (127 - 15)
  %finite = bitcast float %scaled to i32
  %special = or i32 %magnitude, u0x7F800000
  %is_finite = icmp ult i32 %magnitude, u0x0F800000
  %unsigned = select i1 %is_finite, i32 %finite, i32 %special
  %signed = or i32 %unsigned, %sign
  %result = bitcast i32 %signed to float
  ret float %result
}

define half @__truncsfhf2(float %value) {
  %bits = bitcast float %value to i32
  %magnitude = and i32 %bits, u0x7FFFFFFF
  %size = bitcast i32 %magnitude to float
  %sum = fadd float %size, 0.5  ; The last place of 0.5 is that of a subnormal half, so the addition rounds.
  %subnormal = bitcast float %sum to i32
  %kept = lshr i32 %magnitude, 13
  %odd = and i32 %kept, 1
  %rebiased = sub i32 %magnitude, u0x37FFF001  ; less (127 - 15) << 23, plus nearly half of the last place
  %to_even = add i32 %rebiased, %odd
  %normal = lshr i32 %to_even, 13
  %is_small = icmp ult i32 %magnitude, u0x38800000
  %is_large = icmp uge i32 %magnitude, u0x47800000
  %is_nan = icmp ugt i32 %magnitude, u0x7F800000
  %finite = select i1 %is_small, i32 %subnormal, i32 %normal
  %number = select i1 %is_large, i32 u0x7C00, i32 %finite
  %unsigned = select i1 %is_nan, i32 u0x7E00, i32 %number
  %high = lshr i32 %bits, 16
  %sign = and i32 %high, u0x8000
  %signed = or i32 %unsigned, %sign
  %narrow = trunc i32 %signed to i16
  %result = bitcast i16 %narrow to half
  ret half %result
}
