"""The default selector starts a job that lacks less than a millionth of what it needs."""

from _workflow import run_together

TIB = 1024 * 1024
OPTIONS = f"--cores 4 --resources mem_mb={2 * TIB - 1}"

if run_together(OPTIONS, mem_mb=(TIB, TIB)):
    print(f"REPRODUCED: two jobs of mem_mb={TIB} ran together under {OPTIONS}")
else:
    print("not reproduced: the second job waited")
