"""The papers' comparisons over repeated splits: `python -m benchmarks.papers SUITE_DIR`.

Only the suite's training files are read. Every method sees the same splits.
"""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.papers import chrnna, gokf
from benchmarks.papers.comparison import compare

PAPERS = {"chrnna": chrnna, "gokf": gokf}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("suite", type=Path, metavar="SUITE_DIR")
    parser.add_argument("--only", nargs="+", choices=PAPERS, default=list(PAPERS))
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--recipe", choices=["paper", "default"], help="of CHRNNA's two")
    options = parser.parse_args()
    for name in options.only:
        paper = PAPERS[name]
        methods = paper.methods
        if paper is chrnna and options.recipe:
            methods = partial(methods, recipes=[options.recipe])
        compare(name.upper(), paper.tables(options.suite), methods, options.splits)
