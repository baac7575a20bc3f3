# make BOARD=cortex-m4 check, or make BOARD=rv32 check.
BOARD = cortex-m4
CC = clang

ifeq ($(BOARD),cortex-m4)
GNU = arm-none-eabi
MACHINE = -mcpu=cortex-m4 -mthumb -mfloat-abi=soft
TARGET = --target=arm-none-eabi
QEMU = qemu-system-arm -machine mps2-an386
else
GNU = riscv64-unknown-elf
MACHINE = -march=rv32imac -mabi=ilp32
TARGET = --target=riscv32-unknown-elf
QEMU = qemu-system-riscv32 -machine virt -bios none
endif

# The C library and the compiler's helpers are those that Debian builds for gcc.
PICOLIBC = /usr/lib/picolibc/$(GNU)
LIBRARIES = $(PICOLIBC)/lib/$(shell $(GNU)-gcc $(MACHINE) -print-multi-directory)
LIBGCC = $(shell $(GNU)-gcc $(MACHINE) -print-libgcc-file-name)

CFLAGS = $(TARGET) $(MACHINE) -Oz -flto -ffunction-sections -fdata-sections
LDFLAGS = -fuse-ld=lld -nostdlib -T $(BOARD).ld -Wl,--gc-sections,--icf=all \
	-Wl,--defsym=vfprintf=__i_vfprintf
LDLIBS = -L$(LIBRARIES) -lc -lsemihost $(LIBGCC)
OBJECTS = $(addprefix $(BOARD)/,$(BOARD).o start.o main.o filter.o frame.o)

$(BOARD)/logger.elf: $(OBJECTS) $(BOARD).ld sections.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(OBJECTS) $(LDLIBS) -o $@

$(BOARD)/%.o: %.c logger.h
	@mkdir -p $(BOARD)
	$(CC) $(CFLAGS) -isystem $(PICOLIBC)/include -c $< -o $@

check: $(BOARD)/logger.elf
	$(QEMU) -display none -serial none -monitor none -semihosting -kernel $<

clean:
	rm -rf cortex-m4 rv32

.PHONY: check clean
