; A fold over two arrays, with no target of its own.
define float @dot(i64 %n, ptr noalias %xs, ptr noalias %ys) {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi float [ 0.0, %entry ], [ %added, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done

body:
  %x.at = getelementptr float, ptr %xs, i64 %i
  %y.at = getelementptr float, ptr %ys, i64 %i
  %x = load float, ptr %x.at
  %y = load float, ptr %y.at
  %product = fmul float %x, %y
  %added = fadd float %sum, %product
  %next = add i64 %i, 1
  br label %test

done:
  ret float %sum
}
