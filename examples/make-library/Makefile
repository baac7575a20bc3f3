CFLAGS = -O2 -Wall
OBJECTS = checksum.o matches.o varint.o

all: libpack.a pack-test pack-bench

libpack.a: $(OBJECTS)
	$(AR) rcs $@ $(OBJECTS)

pack-%: %.o libpack.a
	$(CC) $(LDFLAGS) $^ -o $@

$(OBJECTS) test.o bench.o: pack.h

check: pack-test
	$(RUNNER) ./pack-test

clean:
	rm -f *.o libpack.a pack-test pack-bench
