"""Two types of one name share their inline members at link time, and no tool says so."""

import re
from collections import defaultdict

from helpers import ROOT


def test_no_two_headers_define_the_same_type():
    headers = defaultdict(list)
    for folder in ROOT.iterdir():
        for header in folder.rglob("*.h") if folder.name not in ("build", "examples") else []:
            text = header.read_text()
            space = "".join(re.findall(r"^namespace (passgym\S*) {", text, re.M)[-1:])
            for name in re.findall(r"^(?:struct|class|enum class) (\w+)[^;<\n]*{", text, re.M):
                headers[space, name].append(header)
    assert len(headers) > 100
    assert [paths for paths in headers.values() if len(paths) > 1] == []
