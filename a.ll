
target triple = "x86_64-unknown-linux-gnu"
declare void @use(ptr, i64)
declare ptr @again(ptr returned)
define ptr @f(ptr %p, i32 %n, i1 %a, i1 %b) {
entry:
  %wide = zext i32 %n to i64
  %field = getelementptr i8, ptr %p, i64 8
  %last = getelementptr i8, ptr %p, i64 16
  br i1 %a, label %middle, label %leave, !prof !0
leave:
  %r = tail call ptr @again(ptr returned %field)
  ret ptr %r
middle:
  %chosen = select i1 %b, ptr %p, ptr null
  call void @use(ptr %chosen, i64 %wide)
  br i1 %b, label %leave, label %other
other:
  ret ptr %last
}
!0 = !{!"branch_weights", i32 7, i32 3}
