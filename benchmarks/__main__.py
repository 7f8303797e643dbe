"""Runs the benchmarks named, or all of them, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

TOPICS = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if "\ndef main()" in path.read_text()
]

if unknown := set(sys.argv[1:]) - set(TOPICS):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(TOPICS)}.")
failed = [
    topic
    for topic in sys.argv[1:] or TOPICS
    if subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"]).returncode
]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
