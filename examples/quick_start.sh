#!/usr/bin/env bash
# What `./run` plays: shrink a C file by search and by a policy, then step a Gymnasium environment.
set -euo pipefail
cd "$(dirname "$0")"
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

echo '$ passgym tune examples/tokenizer.c -o tokenizer.o'
passgym tune tokenizer.c -o "$out/tokenizer.o" | sed -n '/^program/,/^checked/p'

echo
echo '$ passgym suggest examples/tokenizer.c'
passgym suggest tokenizer.c | sed -n '/^policy/p; /^searched/,/^passgym/p'

echo
echo '$ python examples/random_agent.py'
python random_agent.py
