; The `items` of a tuned kernel. The fuel is on the stack, so that it can stay in a register.
define i64 @items(ptr %c, i64 %point, i64 %first, i64 %last, i64 %expected) {
  %fuel = alloca i64
  %initial = load i64, ptr %c.fuel
  store i64 %initial, ptr %fuel
; ---- for each point
  %at.POINT = icmp eq i64 %point, POINT
  br i1 %at.POINT, label %from.POINT, label %not.POINT
from.POINT:
  %token.POINT = call i64 @each_item(ptr %c, i64 POINT, i64 %first, i64 %last, i64 %expected, ptr @step, ptr %fuel, i64 SHUFFLED, i64 LANES)
  %left.POINT = load i64, ptr %fuel
  store i64 %left.POINT, ptr %c.fuel
  ret i64 %token.POINT
not.POINT:
; ---- for each point
  unreachable
}
