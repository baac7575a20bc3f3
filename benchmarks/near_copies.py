"""Lists the files of corpus-v1 that have much of their code from a file of another split.

Projects copy from each other, and a model must not have seen what it is tested on. Exits with 1 if
there is such a file.
"""

import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from corpus import programs

# Numbers are left out, since all code for one standard has the same tables.
TOKEN = re.compile(rb"/\*.*?\*/|//[^\n]*|\d\w*|,|(\w+|\S)", re.DOTALL)
SHINGLE = 16  # Tokens.
SAMPLED = 8  # One shingle in this many.
LEAST_SHARE = 0.2
LEAST_SHINGLES = 10


def shingles_of(file: Path) -> set[int]:
    tokens = [token for token in TOKEN.findall(file.read_bytes()) if token]
    hashes = (zlib.crc32(b" ".join(tokens[at : at + SHINGLE])) for at in range(len(tokens)))
    return {value for value in hashes if value % SAMPLED == 0}


def near_copies(splits: dict[Path, str]) -> Iterator[tuple[Path, Path, float]]:
    """Each is a file, the file that has most of its shingles, and the share of them."""
    shingles = {file: shingles_of(file) for file in splits}
    holders = defaultdict(list)
    for file, own in shingles.items():
        for shingle in own:
            holders[shingle].append(file)
    for file, own in shingles.items():
        others = (other for shingle in own for other in holders[shingle])
        shared = Counter(other for other in others if splits[other] != splits[file])
        for other, count in shared.most_common(1):
            if count >= max(LEAST_SHINGLES, LEAST_SHARE * len(own)):
                yield file, other, count / len(own)


def main() -> None:
    splits = {
        Path(program.file): split
        for split in ("train", "validation", "test")
        for program in programs(f"corpus-v1/{split}")
        if not program.file.endswith(".bc")
    }
    found = list(near_copies(splits))
    for file, other, share in found:
        print(f"{file} has {share:.0%} of its code from {other}")
    print(f"{len(found)} near copies among {len(splits)} files")
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
