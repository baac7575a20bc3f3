; ModuleID = 'a.ll'
source_filename = "a.ll"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: minsize optsize
declare void @use(ptr, i64) #0

; Function Attrs: minsize optsize
declare ptr @again(ptr) #0

; Function Attrs: minsize optsize
define ptr @f(ptr %0, i32 %1, i1 %2, i1 %3) #0 {
  %5 = getelementptr i8, ptr %0, i64 16
  br i1 %2, label %9, label %6, !prof !0

6:                                                ; preds = %9, %4
  %7 = getelementptr i8, ptr %0, i64 8
  %8 = tail call ptr @again(ptr %7)
  ret ptr %8

9:                                                ; preds = %4
  %10 = select i1 %3, ptr %0, ptr null
  %11 = zext i32 %1 to i64
  call void @use(ptr %10, i64 %11)
  br i1 %3, label %6, label %12

12:                                               ; preds = %9
  ret ptr %5
}

attributes #0 = { minsize optsize "target-cpu"="x86-64" }

!0 = !{!"branch_weights", i32 7, i32 3}
