; ModuleID = 'a.c'
source_filename = "a.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-conda-linux-gnu"

; Function Attrs: minsize nounwind optsize uwtable
define dso_local void @f(i32 noundef %0, ptr noundef %1) local_unnamed_addr #0 !dbg !14 {
    #dbg_value(i32 %0, !20, !DIExpression(), !25)
    #dbg_value(ptr %1, !21, !DIExpression(), !25)
    #dbg_value(i32 %0, !22, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value), !25)
    #dbg_value(ptr %1, !24, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_stack_value), !25)
  %3 = tail call i32 @ask() #2, !dbg !26
  %4 = icmp eq i32 %3, 0, !dbg !28
  br i1 %4, label %8, label %5, !dbg !29

5:                                                ; preds = %2
  %6 = sext i32 %0 to i64, !dbg !30
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 8, !dbg !31
  tail call void @use(i64 noundef %6, ptr noundef nonnull %7) #2, !dbg !32
  br label %8, !dbg !32

8:                                                ; preds = %5, %2
  %9 = tail call i32 @ask() #2, !dbg !33
  %10 = tail call i32 @ask() #2, !dbg !34
  %11 = icmp eq i32 %10, 0, !dbg !36
  br i1 %11, label %15, label %12, !dbg !37

12:                                               ; preds = %8
  %13 = sext i32 %0 to i64, !dbg !30
  %14 = getelementptr inbounds nuw i8, ptr %1, i64 8, !dbg !31
  tail call void @use(i64 noundef %13, ptr noundef nonnull %14) #2, !dbg !38
  br label %15, !dbg !38

15:                                               ; preds = %12, %8
  ret void, !dbg !39
}

; Function Attrs: minsize optsize
declare !dbg !40 i32 @ask() local_unnamed_addr #1

; Function Attrs: minsize optsize
declare !dbg !43 void @use(i64 noundef, ptr noundef) local_unnamed_addr #1

attributes #0 = { minsize nounwind optsize uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { minsize optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { minsize nounwind optsize }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "clang version 22.1.0 (https://github.com/conda-forge/clangdev-feedstock cb6d0bfa739b2869ba0512a73fc5c0f2ede71d42)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "a.c", directory: "/work/main", checksumkind: CSK_MD5, checksum: "b73c141c3ce42c539795337c4326b656")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!9 = !{!"clang version 22.1.0 (https://github.com/conda-forge/clangdev-feedstock cb6d0bfa739b2869ba0512a73fc5c0f2ede71d42)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C/C++ TBAA"}
!14 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !19, keyInstructions: true)
!15 = !DISubroutineType(types: !16)
!16 = !{null, !17, !18}
!17 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!18 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !17, size: 64)
!19 = !{!20, !21, !22, !24}
!20 = !DILocalVariable(name: "n", arg: 1, scope: !14, file: !1, line: 2, type: !17)
!21 = !DILocalVariable(name: "s", arg: 2, scope: !14, file: !1, line: 2, type: !18)
!22 = !DILocalVariable(name: "w", scope: !14, file: !1, line: 2, type: !23)
!23 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!24 = !DILocalVariable(name: "q", scope: !14, file: !1, line: 2, type: !18)
!25 = !DILocation(line: 0, scope: !14)
!26 = !DILocation(line: 3, column: 13, scope: !27)
!27 = distinct !DILexicalBlock(scope: !14, file: !1, line: 3, column: 13)
!28 = !DILocation(line: 3, column: 13, scope: !27, atomGroup: 3, atomRank: 2)
!29 = !DILocation(line: 3, column: 13, scope: !27, atomGroup: 3, atomRank: 1)
!30 = !DILocation(line: 2, column: 40, scope: !14, atomGroup: 1, atomRank: 2)
!31 = !DILocation(line: 2, column: 54, scope: !14, atomGroup: 2, atomRank: 2)
!32 = !DILocation(line: 3, column: 20, scope: !27)
!33 = !DILocation(line: 3, column: 31, scope: !14)
!34 = !DILocation(line: 3, column: 42, scope: !35)
!35 = distinct !DILexicalBlock(scope: !14, file: !1, line: 3, column: 42)
!36 = !DILocation(line: 3, column: 42, scope: !35, atomGroup: 4, atomRank: 2)
!37 = !DILocation(line: 3, column: 42, scope: !35, atomGroup: 4, atomRank: 1)
!38 = !DILocation(line: 3, column: 49, scope: !35)
!39 = !DILocation(line: 3, column: 60, scope: !14, atomGroup: 5, atomRank: 1)
!40 = !DISubprogram(name: "ask", scope: !1, file: !1, line: 1, type: !41, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!41 = !DISubroutineType(types: !42)
!42 = !{!17}
!43 = !DISubprogram(name: "use", scope: !1, file: !1, line: 1, type: !44, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!44 = !DISubroutineType(types: !45)
!45 = !{null, !23, !18}
