"""`gpu: nvidia:..2` turns down a machine without GPUs, which `gpu: ..2` and `gpu: nvidia:0..2` accept."""

from _common import fits, machine, report, requirements, submitted

answers = {gpu: fits(requirements(gpu=gpu), machine()) for gpu in ("..2", "nvidia:0..2", "nvidia:..2")}
answers["..2, with the default image"] = fits(submitted(gpu="..2"), machine())
report(list(answers.values()) == [True, True, False, False], f"a machine without GPUs fits: {answers}")
