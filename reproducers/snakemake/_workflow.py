"""Runs a real Snakefile through Snakemake's command line, for the scripts beside this file.

Run one with `pip install snakemake && python NAME.py`. It prints REPRODUCED if the fault is there.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

# `gate` takes nothing and ends once `first` runs, so `second` becomes ready while `first` holds its share.
SNAKEFILE = """
rule all:
    input: "first.out", "second.out"

rule first:
    output: "first.out"
    threads: FIRST_THREADS
    resources: mem_mb=FIRST_MEM
    shell:
        '''
        touch started
        for i in $(seq 600); do [ -e gate.out ] && break; sleep 0.1; done
        for i in $(seq 40); do [ -e second.out ] && break; sleep 0.1; done
        if [ -e second.out ]; then echo together; else echo apart; fi > {output}
        '''

rule gate:
    output: "gate.out"
    threads: 0
    shell: "for i in $(seq 600); do [ -e started ] && break; sleep 0.1; done; touch {output}"

rule second:
    input: "gate.out"
    output: "second.out"
    threads: SECOND_THREADS
    resources: mem_mb=SECOND_MEM
    shell: "touch {output}"
"""


def run_together(options, threads=(1, 1), mem_mb=(0, 0)):
    """Whether the second job runs during the first, which waits four seconds for it."""
    amounts = f"FIRST_THREADS, SECOND_THREADS = {threads}\nFIRST_MEM, SECOND_MEM = {mem_mb}\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Snakefile").write_text(amounts + SNAKEFILE)
        command = [sys.executable, "-m", "snakemake", *options.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=180)
        if done.returncode:
            sys.exit(done.stderr)
        return Path(folder, "first.out").read_text().strip() == "together"
