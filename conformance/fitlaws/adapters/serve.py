"""`python -m fitlaws.adapters.serve FILE.py:OBJECT`: a Python adapter as a program, for `cmd:`."""

import sys

from fitlaws.adapters.apart import serve

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m fitlaws.adapters.serve FILE.py:OBJECT")
    sys.argv.append("1e9")  # The timeout is left to whoever asks.
    serve()
