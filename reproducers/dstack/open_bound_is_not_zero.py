"""`gpu: nvidia:..2` turns down a machine without GPUs, which `gpu: ..2` and `gpu: nvidia:0..2` accept."""

from _common import fits, machine, report, requirements

answers = {gpu: fits(requirements(gpu=gpu), machine()) for gpu in ("..2", "nvidia:0..2", "nvidia:..2")}
report(len(set(answers.values())) > 1, f"a machine without GPUs fits: {answers}")
