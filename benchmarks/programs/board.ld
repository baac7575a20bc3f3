/* For board.c. The link gives flash_start and ram_start. */
ENTRY(reset)

SECTIONS {
  .vectors flash_start : { KEEP(*(.vectors)) }
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .data ram_start : { *(.data .data.* .sdata .sdata.*) }
  .tbss : ALIGN(8) { tls_start = .; *(.tbss .tbss.*) }
  .bss : { . += 64; *(.bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(8); __heap_start = .; }
  /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}

__arm32_tls_tcb_offset = 8;
__heap_end = ram_start + 3M;
stack_top = ram_start + 4M;
