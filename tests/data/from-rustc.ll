; ModuleID = 'collatz.82b075b41ad64a10-cgu.0'
source_filename = "collatz.82b075b41ad64a10-cgu.0"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nounwind nonlazybind uwtable
define i32 @collatz(i64 %0) unnamed_addr #0 {
start:
  %_5 = alloca [8 x i8], align 8
  %steps = alloca [4 x i8], align 4
  %n = alloca [8 x i8], align 8
  store i64 %0, ptr %n, align 8
  store i32 0, ptr %steps, align 4
  br label %bb1

bb1:                                              ; preds = %bb6, %start
  %_4 = load i64, ptr %n, align 8
  %_3 = icmp ugt i64 %_4, 1
  br i1 %_3, label %bb2, label %bb8

bb8:                                              ; preds = %bb1
  %_0 = load i32, ptr %steps, align 4
  ret i32 %_0

bb2:                                              ; preds = %bb1
  %_8 = load i64, ptr %n, align 8
  %_7 = and i64 %_8, 1
  %_6 = icmp eq i64 %_7, 0
  br i1 %_6, label %bb3, label %bb4

bb4:                                              ; preds = %bb2
  %_11 = load i64, ptr %n, align 8
  %_0.i2 = mul i64 %_11, 3
  %_0.i1 = add i64 %_0.i2, 1
  store i64 %_0.i1, ptr %_5, align 8
  br label %bb6

bb3:                                              ; preds = %bb2
  %_9 = load i64, ptr %n, align 8
  %1 = lshr i64 %_9, 1
  store i64 %1, ptr %_5, align 8
  br label %bb6

bb6:                                              ; preds = %bb3, %bb4
  %2 = load i64, ptr %_5, align 8
  store i64 %2, ptr %n, align 8
  %_13 = load i32, ptr %steps, align 4
  %_0.i = add i32 %_13, 1
  store i32 %_0.i, ptr %steps, align 4
  br label %bb1
}

attributes #0 = { nounwind nonlazybind uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
