; What LLVM calls to make a half of a double, on a CPU with no instruction for that. C libraries do not have it.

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
