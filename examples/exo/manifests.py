"""Writes a passgym manifest for each kernel in headers that Exo wrote, beside the header."""

import argparse
import json
import re
from pathlib import Path

# Exo puts a kernel's own signature in a comment above its C declaration.
KERNEL = re.compile(r"^// (\w+)\(\n((?://  .*\n)*)// \)\nvoid \1\((.*)\);", re.MULTILINE)
PARAMETER = re.compile(r"//\s+(\w+) : (\w+)(?:\[(.*)\])?(?: @DRAM)?,?")
ELEMENTS = {"f32": "f32", "f64": "f64", "i8": "i8", "i32": "i32", "ui8": "u8", "ui16": "u16"}


def manifest(source: str, kernel: re.Match[str], sizes: list[int]) -> str:
    """Raises ValueError for a kernel that takes more than sizes and dense buffers."""
    entry, comment, declaration = kernel.groups()
    args = ['{ name = "ctxt", null = true }']
    scalars = []
    for line, in_c in zip(comment.splitlines(), declaration.split(",")[1:], strict=True):
        found = PARAMETER.fullmatch(line)
        if not found or found[2] not in ("size", *ELEMENTS):
            raise ValueError(f"write its manifest yourself, because of{line[2:].rstrip(',')}")
        name, kind, shape = found.groups()
        if kind == "size":
            scalars.append(name)
            args.append(f'{{ name = "{name}", type = "i64" }}')
            continue
        extents = json.dumps(shape.split(", ") if shape else [1])  # Exo passes scalars by address.
        output = "" if "const " in in_c else ", output = true"
        args.append(f'{{ name = "{name}", type = "{ELEMENTS[kind]}", shape = {extents}{output} }}')
    cases = [", ".join(f"{name} = {size}" for name in scalars) for size in sizes]
    return "\n".join(
        [
            "format_version = 1",
            f"sources = [{json.dumps(source, ensure_ascii=False)}]\n",
            f'[kernel]\nentry = "{entry}"',
            "args = [\n" + "".join(f"  {arg},\n" for arg in args) + "]",
            "cases = [" + ", ".join(f"{{ {case} }}" for case in dict.fromkeys(cases)) + "]\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="+", default=[16, 256], help="one for each case")
    options = parser.parse_args()
    manifests = {}
    for header in options.headers:
        kernels = list(KERNEL.finditer(header.read_text(encoding="utf-8-sig")))
        if not kernels:
            parser.error(f"{header} declares no Exo kernel")
        for kernel in kernels:
            try:
                text = manifest(header.with_suffix(".c").name, kernel, options.sizes)
            except ValueError as error:
                parser.error(f"{header}: {kernel[1]}: {error}")
            manifests[header.with_name(f"{kernel[1]}.toml")] = text
    for path, text in manifests.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
