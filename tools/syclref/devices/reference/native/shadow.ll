; The checks of one access. A fault is recorded, and the work-item goes on: it can do no harm.

; Sets bits in a cell's state. `fault` is what to record if the cell was never written, or 0 if that is no fault.
; The flag of the cell's block, if there are such flags, tells Python where to look afterwards.
define void @touch(ptr %c, ptr %states, ptr %blocks, i64 %cell, i64 %wide_bits, i64 %fault, i64 %me) alwaysinline {
  %bits = trunc i64 %wide_bits to i8
  %place = getelementptr i8, ptr %states, i64 %cell
  %state = load i8, ptr %place
  %present = and i8 %state, %bits
  %nothing_new = icmp eq i8 %present, %bits
  br i1 %nothing_new, label %done, label %look
look:
  %written = and i8 %state, $WRITTEN
  %unwritten = icmp eq i8 %written, 0
  %matters = icmp ne i64 %fault, 0
  %wrong = and i1 %unwritten, %matters
  br i1 %wrong, label %report, label %mark
report:
  call void @fail_access(ptr %c, i64 %fault, i64 %me, i64 0, i64 %cell)
  br label %done
mark:
  %marked = or i8 %state, %bits
  store i8 %marked, ptr %place
  call void @flag_block(ptr %blocks, i64 %cell)
  br label %done
done:
  ret void
}

define void @flag_block(ptr %blocks, i64 %cell) alwaysinline {
  %none = icmp eq ptr %blocks, null
  br i1 %none, label %done, label %look
look:
  %block = lshr i64 %cell, $BLOCK_BITS
  %place = getelementptr i8, ptr %blocks, i64 %block
  %flag = load i8, ptr %place
  %clear = icmp eq i8 %flag, 0  ; Threads share these, so they are written as seldom as can be.
  br i1 %clear, label %set, label %done, !prof !{!"branch_weights", i32 1, i32 2000}
set:
  store i8 1, ptr %place
  br label %done
done:
  ret void
}

define internal void @fail_access(ptr %c, i64 %fault, i64 %me, i64 %other, i64 %cell) cold noinline {
  %time = load i64, ptr %c.time
  %since = sub i64 %me, %time
  %item = lshr i64 %since, $SITE_BITS
  call void @fail(ptr %c, i64 %fault, i64 %item, i64 %me, i64 %other, i64 %cell)
  ret void
}

; Whether barriers, program order or the start of the launch put an earlier access before this one. Two atomics
; also get along within their common `scope`. `floor` points to a time before which all is in order.
define internal i1 @harmless(ptr %c, i64 %other, i64 %me, ptr %floor, i64 %scope) alwaysinline {
  %floor_time = load i64, ptr %floor
  %old = icmp slt i64 %other, %floor_time
  br i1 %old, label %yes, label %in_launch
in_launch:
  %group_start = load i64, ptr %c.group_start
  %other_group = icmp slt i64 %other, %group_start
  br i1 %other_group, label %no, label %in_group
in_group:
  %difference = xor i64 %other, %me
  %item_mask = load i64, ptr %c.item_mask
  %item_difference = and i64 %difference, %item_mask
  %same_item = icmp eq i64 %item_difference, 0
  %group_barrier = load i64, ptr %c.group_barrier
  %before_group_barrier = icmp slt i64 %other, %group_barrier
  %group_scope = icmp eq i64 %scope, $WORK_GROUP
  %ordered = or i1 %same_item, %before_group_barrier
  %fine = or i1 %ordered, %group_scope
  br i1 %fine, label %yes, label %by_sub_group
by_sub_group:
  %sub_group_mask = load i64, ptr %c.sub_group_mask
  %sub_group_difference = and i64 %difference, %sub_group_mask
  %same_sub_group = icmp eq i64 %sub_group_difference, 0
  %sub_group_barrier = load i64, ptr %c.sub_group_barrier
  %before_sub_group_barrier = icmp slt i64 %other, %sub_group_barrier
  %sub_group_scope = icmp eq i64 %scope, $SUB_GROUP
  %either = or i1 %before_sub_group_barrier, %sub_group_scope
  %result = and i1 %same_sub_group, %either
  ret i1 %result
yes:
  ret i1 true
no:
  ret i1 false
}

; Compares this access with the one that a shadow remembers, which is of a kind that conflicts with it.
define void @compare(ptr %c, ptr %shadow, i64 %cell, i64 %me, ptr %floor, i64 %scope) alwaysinline {
  %place = getelementptr i64, ptr %shadow, i64 %cell
  %other = load i64, ptr %place
  %fine = call i1 @harmless(ptr %c, i64 %other, i64 %me, ptr %floor, i64 %scope)
  br i1 %fine, label %done, label %report
report:
  call void @fail_access(ptr %c, i64 $RACE, i64 %me, i64 %other, i64 %cell)
  br label %done
done:
  ret void
}

; Remembers a read or an atomic. Barriers nest, and work-items run depth first, so one stamp is enough: whatever
; races with this access will race with an earlier one that is unordered with it (Feng and Leiserson's SP-bags).
; A meeting that orders nothing breaks the depth-first order. Then `second` keeps one more, from as far off as any.
define void @remember(ptr %c, ptr %shadow, ptr %second, i64 %cell, i64 %me, ptr %floor) alwaysinline {
  %place = getelementptr i64, ptr %shadow, i64 %cell
  %other = load i64, ptr %place
  %superseded = call i1 @harmless(ptr %c, i64 %other, i64 %me, ptr %floor, i64 0)
  br i1 %superseded, label %replace, label %unordered
replace:
  store i64 %me, ptr %place
  br label %done
unordered:
  %group_start = load i64, ptr %c.group_start
  %in_group = icmp sge i64 %other, %group_start
  %has_second = icmp ne ptr %second, null
  %needed = and i1 %in_group, %has_second
  br i1 %needed, label %look, label %done
look:
  %second_place = getelementptr i64, ptr %second, i64 %cell
  %kept = load i64, ptr %second_place
  %group_barrier = load i64, ptr %c.group_barrier
  %stale = icmp slt i64 %kept, %group_barrier
  %difference = xor i64 %kept, %other
  %sub_group_mask = load i64, ptr %c.sub_group_mask
  %sub_group_difference = and i64 %difference, %sub_group_mask
  %near = icmp eq i64 %sub_group_difference, 0
  %dispensable = or i1 %stale, %near
  br i1 %dispensable, label %replace_second, label %done
replace_second:
  store i64 %me, ptr %second_place
  br label %done
done:
  ret void
}
