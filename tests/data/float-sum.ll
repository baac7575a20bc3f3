target triple = "x86_64-unknown-linux-gnu"

define float @sum(i64 %n, ptr %x) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi float [ 0.0, %entry ], [ %more, %loop ]
  %place = getelementptr inbounds float, ptr %x, i64 %i
  %value = load float, ptr %place
  %more = fadd float %total, %value
  %next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %done

done:
  %result = phi float [ 0.0, %entry ], [ %more, %loop ]
  ret float %result
}
