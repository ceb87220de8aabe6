; Runs the positions from `position` up to `last`, or until a fault. Python calls these two with the GIL held.

declare ptr @PyEval_SaveThread()
declare void @PyEval_RestoreThread(ptr)
declare ptr @PyObject_CallNoArgs(ptr)
declare void @Py_DecRef(ptr)
declare ptr @memset(ptr, i32, i64)

; Lets Python print, handle signals, and change `step` or `last`. Gives 0 if it raised an exception.
define i64 @ask_host(ptr %c, i64 %request) {
  store i64 %request, ptr %c.request
  %thread = load ptr, ptr %c.thread
  call void @PyEval_RestoreThread(ptr %thread)
  %host = load ptr, ptr %c.host
  %answer = call ptr @PyObject_CallNoArgs(ptr %host)
  call void @Py_DecRef(ptr %answer)
  call void @release_gil(ptr %c)
  %result = ptrtoint ptr %answer to i64
  ret i64 %result
}

define internal void @release_gil(ptr %c) {
  %thread = call ptr @PyEval_SaveThread()
  store ptr %thread, ptr %c.thread
  ret void
}

; Takes some work-items from one point to their next, and gives the token that they share.
define internal i64 @advance(ptr %c, i64 %token, i64 %first, i64 %last, i64 %expected) {
  %items = load ptr, ptr %c.items
  %point = and i64 %token, $POINT_MASK
  store i64 %last, ptr %c.end
  %next = call i64 %items(ptr %c, i64 %point, i64 %first, i64 %last, i64 %expected)
  %stopped = icmp eq i64 %next, $STOPPED
  br i1 %stopped, label %stop, label %look
look:
  %fault = load i64, ptr %c.fault
  %certain = icmp sge i64 %fault, $UNWRITTEN
  br i1 %certain, label %stop, label %burn
burn:
  %count = sub i64 %last, %first
  %fuel = load i64, ptr %c.fuel
  %left = sub i64 %fuel, %count
  store i64 %left, ptr %c.fuel
  %empty = icmp slt i64 %left, 0
  br i1 %empty, label %ask, label %done
ask:
  %answer = call i64 @ask_host(ptr %c, i64 0)
  %raised = icmp eq i64 %answer, 0
  br i1 %raised, label %stop, label %done
done:
  ret i64 %next
stop:
  ret i64 $STOPPED
}

; `work` runs what is at a position, and gives how many positions that was, or 0 to stop.
define internal void @run(ptr %c, ptr %work) {
  call void @release_gil(ptr %c)
  br label %loop
loop:
  %position = load i64, ptr %c.position
  %last = load i64, ptr %c.last
  %more = icmp slt i64 %position, %last
  br i1 %more, label %next, label %done
next:
  %count = call i64 %work(ptr %c, i64 %position, i64 %last)
  %after = add i64 %position, %count
  store i64 %after, ptr %c.position
  %stopped = icmp eq i64 %count, 0
  br i1 %stopped, label %done, label %loop
done:
  %thread = load ptr, ptr %c.thread
  call void @PyEval_RestoreThread(ptr %thread)
  ret void
}

define void @run_range(ptr %c) {
  call void @run(ptr %c, ptr @run_piece)
  ret void
}

define void @run_groups(ptr %c) {
  call void @run(ptr %c, ptr @run_group)
  ret void
}

; Sets `group_id` from a linear id, and gives the linear id of its row.
define internal i64 @locate(ptr %c, i64 %linear) {
  %rows = load i64, ptr %c.group_range.1
  %columns = load i64, ptr %c.group_range.2
  %row = udiv i64 %linear, %columns
  %id2 = urem i64 %linear, %columns
  %id1 = urem i64 %row, %rows
  %id0 = udiv i64 %row, %rows
  store i64 %id0, ptr %c.group_id.0
  store i64 %id1, ptr %c.group_id.1
  store i64 %id2, ptr %c.group_id.2
  ret i64 %row
}

; Part of one row of a plain range. A work-item's time is its linear id.
define internal i64 @run_piece(ptr %c, i64 %position, i64 %last) {
  %row = call i64 @locate(ptr %c, i64 %position)
  store i64 %row, ptr %c.group
  %first = load i64, ptr %c.group_id.2
  %row_position = sub i64 %position, %first
  %row_time = shl i64 %row_position, $SITE_BITS
  %launch_start = load i64, ptr %c.launch_start
  %time = add i64 %launch_start, %row_time
  store i64 %time, ptr %c.time
  %columns = load i64, ptr %c.group_range.2
  %piece = load i64, ptr %c.piece
  %piece_end = add i64 %first, %piece
  %work_end = sub i64 %last, %row_position
  %sooner = call i64 @least(i64 %piece_end, i64 %work_end)
  %end = call i64 @least(i64 %sooner, i64 %columns)
  %token = call i64 @advance(ptr %c, i64 0, i64 %first, i64 %end, i64 $FINISHED)
  %stopped = icmp eq i64 %token, $STOPPED
  %count = sub i64 %end, %first
  %result = select i1 %stopped, i64 0, i64 %count
  ret i64 %result
}

define internal i64 @least(i64 %a, i64 %b) {
  %less = icmp slt i64 %a, %b
  %result = select i1 %less, i64 %a, i64 %b
  ret i64 %result
}

define internal i64 @tick(ptr %c) {
  %time = load i64, ptr %c.time
  %tick = load i64, ptr %c.tick
  %later = add i64 %time, %tick
  store i64 %later, ptr %c.time
  ret i64 %later
}

define internal i64 @run_group(ptr %c, i64 %position, i64 %last) {
entry:
  %stride = load i64, ptr %c.group_stride
  %offset = load i64, ptr %c.group_offset
  %count = load i64, ptr %c.group_count
  %scaled = mul i64 %position, %stride
  %shifted = add i64 %scaled, %offset
  %group = urem i64 %shifted, %count
  store i64 %group, ptr %c.group
  call i64 @locate(ptr %c, i64 %group)
  %states = load ptr, ptr %c.local_states
  %size = load i64, ptr %c.local_states_size
  call ptr @memset(ptr %states, i32 0, i64 %size)
  %start = call i64 @tick(ptr %c)
  store i64 %start, ptr %c.group_start
  store i64 %start, ptr %c.group_barrier
  %starts = load ptr, ptr %c.group_starts
  %unwanted = icmp eq ptr %starts, null
  br i1 %unwanted, label %phase, label %note
note:
  %place = getelementptr i64, ptr %starts, i64 %position
  store i64 %start, ptr %place
  br label %phase
phase:
  %from = phi i64 [0, %entry], [0, %note], [%token, %met], [%token, %barrier]
  %token = call i64 @run_phase(ptr %c, i64 %from)
  %stopped = icmp eq i64 %token, $STOPPED
  br i1 %stopped, label %stop, label %arrived
arrived:
  %finished = icmp eq i64 %token, $FINISHED
  br i1 %finished, label %done, label %met
met:
  %flag = and i64 %token, $ORDERS_WORK_GROUP
  %unordered = icmp eq i64 %flag, 0
  br i1 %unordered, label %phase, label %barrier
barrier:
  %now = call i64 @tick(ptr %c)
  store i64 %now, ptr %c.group_barrier
  br label %phase
done:
  %fault = load i64, ptr %c.fault
  %goes_on = icmp sle i64 %fault, $UNWRITTEN_SO_FAR_IN_LAUNCH
  %result = zext i1 %goes_on to i64
  ret i64 %result
stop:
  ret i64 0
}

; The lowest local id in the sub-group whose turn begins here.
define internal i64 @lowest_of_run(ptr %c, i64 %first) {
  %order = load ptr, ptr %c.order
  %unshuffled = icmp eq ptr %order, null
  br i1 %unshuffled, label %own, label %look_up
own:
  ret i64 %first
look_up:
  %place = getelementptr i64, ptr %order, i64 %first
  %item = load i64, ptr %place
  %run_size = load i64, ptr %c.run_size
  %lane = urem i64 %item, %run_size
  %lowest = sub i64 %item, %lane
  ret i64 %lowest
}

; Takes each sub-group in turn, through its own meetings, to where the whole group meets next.
define internal i64 @run_phase(ptr %c, i64 %from) {
entry:
  %size = load i64, ptr %c.group_size
  %run_size = load i64, ptr %c.run_size
  %barriers = load ptr, ptr %c.sub_group_barriers
  br label %sub_group
sub_group:
  %first = phi i64 [0, %entry], [%end, %next]
  %expected = phi i64 [$NO_TOKEN, %entry], [%token, %next]
  %leader = phi i64 [0, %entry], [%this_leader, %next]
  %lowest = call i64 @lowest_of_run(ptr %c, i64 %first)
  %barrier = getelementptr i64, ptr %barriers, i64 %lowest
  %full_end = add i64 %first, %run_size
  %end = call i64 @least(i64 %full_end, i64 %size)
  br label %round
round:
  %point = phi i64 [%from, %sub_group], [%token, %met]
  %passed = load i64, ptr %barrier
  store i64 %passed, ptr %c.sub_group_barrier
  %token = call i64 @advance(ptr %c, i64 %point, i64 %first, i64 %end, i64 $NO_TOKEN)
  %stopped = icmp eq i64 %token, $STOPPED
  br i1 %stopped, label %stop, label %arrived
arrived:
  %orders = and i64 %token, $ORDERS_SUB_GROUP
  %unordered = icmp eq i64 %orders, 0
  br i1 %unordered, label %met, label %order
order:
  %now = call i64 @tick(ptr %c)
  store i64 %now, ptr %barrier
  br label %met
met:
  %waits = and i64 %token, $WAITS_FOR_SUB_GROUP
  %again = icmp ne i64 %waits, 0
  br i1 %again, label %round, label %compare
compare:
  %this_leader = load i64, ptr %c.leader
  %differs = icmp ne i64 %token, %expected
  %comparable = icmp ne i64 %first, 0
  %diverged = and i1 %differs, %comparable
  br i1 %diverged, label %diverge, label %next
diverge:
  store i64 %leader, ptr %c.leader
  call void @fail(ptr %c, i64 $DIVERGENCE, i64 %this_leader, i64 %token, i64 %expected, i64 0)
  br label %stop
next:
  %more = icmp slt i64 %end, %size
  br i1 %more, label %sub_group, label %done
done:
  ret i64 %token
stop:
  ret i64 $STOPPED
}

; The `items` of a kernel that was compiled in haste.
define i64 @items_by_step(ptr %c, i64 %point, i64 %first, i64 %last, i64 %expected) {
  %token = call i64 @each_item(ptr %c, i64 %point, i64 %first, i64 %last, i64 %expected, ptr @current_step, ptr %c.fuel, i64 1, i64 1)
  ret i64 %token
}

; Such a kernel pauses in its loops, so that Python can put better code in its place.
define internal i64 @current_step(ptr %c, ptr %frames, ptr %fuel, i64 %from, i64 %item) {
entry:
  br label %resume
resume:
  %point = phi i64 [%from, %entry], [%token, %ask]
  %step = load ptr, ptr %c.step
  %token = call i64 %step(ptr %c, ptr %frames, ptr %fuel, i64 %point, i64 %item)
  %flag = and i64 %token, $PAUSED
  %paused = icmp ne i64 %flag, 0
  br i1 %paused, label %look, label %done
look:
  %stopped = icmp eq i64 %token, $STOPPED
  br i1 %stopped, label %done, label %ask
ask:
  %answer = call i64 @ask_host(ptr %c, i64 0)
  %raised = icmp eq i64 %answer, 0
  br i1 %raised, label %stop, label %resume
done:
  ret i64 %token
stop:
  ret i64 $STOPPED
}
