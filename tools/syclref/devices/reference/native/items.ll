; The loop over work-items, and the record of the first fault.

; Steps each work-item from the point, and gives the token that they all bring.
define i64 @each_item(ptr %c, i64 %point, i64 %first, i64 %last, i64 %given, ptr %step, ptr %fuel, i64 %may_shuffle, i64 %lanes) alwaysinline {
entry:
  %frames = load ptr, ptr %c.frames
  %order = load ptr, ptr %c.order
  %has_order = icmp ne ptr %order, null
  %may = icmp ne i64 %may_shuffle, 0
  %shuffled = and i1 %has_order, %may
  br label %loop
loop:
  %turn = phi i64 [%first, %entry], [%next_turn, %next]
  %expected = phi i64 [%given, %entry], [%token, %next]
  br i1 %shuffled, label %look_up, label %run
look_up:
  %place = getelementptr i64, ptr %order, i64 %turn
  %chosen = load i64, ptr %place
  br label %run
run:
  %item = phi i64 [%turn, %loop], [%chosen, %look_up]
  %token = call i64 %step(ptr %c, ptr %frames, ptr %fuel, i64 %point, i64 %item)
  %same = icmp eq i64 %token, %expected
  br i1 %same, label %next, label %differs, !prof !{!"branch_weights", i32 64, i32 1}
differs:
  %stopped = icmp eq i64 %token, $STOPPED
  br i1 %stopped, label %stop, label %arrived
arrived:
  %leads = icmp eq i64 %expected, $NO_TOKEN
  br i1 %leads, label %lead, label %diverge
lead:
  store i64 %item, ptr %c.leader
  br label %next
next:
  %next_turn = add nsw i64 %turn, %lanes
  %more = icmp slt i64 %next_turn, %last
  br i1 %more, label %loop, label %done
done:
  ret i64 %token
diverge:
  call void @fail(ptr %c, i64 $DIVERGENCE, i64 %item, i64 %token, i64 %expected, i64 0)
  br label %stop
stop:
  ret i64 $STOPPED
}

; Keeps the first fault, unless this is a race with the read that found nothing written, or one from its line.
define void @fail(ptr %c, i64 %fault, i64 %item, i64 %what, i64 %other, i64 %cell) cold noinline {
  %earlier = load i64, ptr %c.fault
  %first = icmp eq i64 %earlier, 0
  br i1 %first, label %keep, label %compare
compare:
  %earlier_what = load i64, ptr %c.fault_what
  %earlier_cell = load i64, ptr %c.fault_cell
  %open = icmp slt i64 %earlier, $UNWRITTEN
  %is_race = icmp eq i64 %fault, $RACE
  %difference = xor i64 %other, %earlier_what
  %place_difference = trunc i64 %difference to i$SITE_BITS
  %same_read = icmp eq i$SITE_BITS %place_difference, 0
  %same_cell = icmp eq i64 %cell, %earlier_cell
  %may_explain = and i1 %open, %is_race
  %same = and i1 %same_read, %same_cell
  %explains = and i1 %may_explain, %same
  br i1 %explains, label %keep, label %done
keep:
  store i64 %fault, ptr %c.fault
  store i64 %item, ptr %c.fault_item
  store i64 %what, ptr %c.fault_what
  store i64 %other, ptr %c.fault_other
  store i64 %cell, ptr %c.fault_cell
  %group = load i64, ptr %c.group
  store i64 %group, ptr %c.fault_group
  %group_start = load i64, ptr %c.group_start
  store i64 %group_start, ptr %c.fault_group_start
  br label %done
done:
  ret void
}
