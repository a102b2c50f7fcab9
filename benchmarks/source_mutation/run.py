"""Runs mutmut over the reference, with the laws as its only tests.

    pip install --group mutation
    python benchmarks/source_mutation/run.py [FOLDER]

Exits 1 if a mutant survives that equivalent.toml gives no reason for. FOLDER keeps mutmut's work.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from difflib import ndiff
from pathlib import Path

import libcst

HERE = Path(__file__).parent
SETTINGS = """
[tool.mutmut]
source_paths = ["fitlaws_models"]
do_not_mutate = ["*/quotas.py", "*/preemption.py", "*/gangs.py", "*/sharing.py", "*/trials.py"]
also_copy = ["test_laws.py"]
pytest_add_cli_args = ["-p", "no:fitlaws", "-p", "no:hypothesispytest", "-p", "no:xdist", "--tb=no"]
pytest_add_cli_args_test_selection = ["test_laws.py"]
"""


def mutate(folder: Path) -> None:
    shutil.copytree(
        HERE.parent.parent / "models/fitlaws_models", folder / "fitlaws_models", dirs_exist_ok=True
    )
    shutil.copy(HERE / "laws_as_tests.py", folder / "test_laws.py")
    (folder / "pyproject.toml").write_text(SETTINGS)
    subprocess.run([sys.executable, "-m", "mutmut", "run"], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def outcomes(folder: Path) -> list[tuple[str, str, bool]]:
    """For each mutant: its function, its change, and whether a law caught it."""
    found = []
    for meta in sorted(folder.glob("mutants/**/*.py.meta")):
        module = libcst.parse_module(meta.with_suffix("").read_text())
        scopes = [module, *(it.body for it in module.body if isinstance(it, libcst.ClassDef))]
        functions = [it for scope in scopes for it in scope.body if isinstance(it, libcst.FunctionDef)]
        code = {
            it.name.value: module.code_for_node(it.with_changes(name=libcst.Name("f"), leading_lines=[]))
            for it in functions
        }
        for key, status in json.loads(meta.read_text())["exit_code_by_key"].items():
            name = key.rpartition(".")[2]
            stem = name.rpartition("__mutmut_")[0]
            lines = ndiff(code[f"{stem}__mutmut_orig"].splitlines(), code[name].splitlines())
            change = " ".join(line[2:].strip() for line in lines if line[0] == "+")
            # 0: the tests passed. 33: no test reaches the function. None: it was not run.
            found.append((re.sub("^x[_ǁ]", "", stem).replace("ǁ", "."), change, status not in (0, 33, None)))
    return found


def main(folder: Path) -> int:
    mutate(folder)
    rules = tomllib.loads((HERE / "equivalent.toml").read_text())["equivalent"]
    results, excused, unexplained = outcomes(folder), Counter[str](), 0
    for function, change, caught in results:
        own = [
            it for it in rules if re.fullmatch(it["function"], function) and re.search(it["change"], change)
        ]
        if not caught and own:
            excused[own[0]["why"]] += 1
        elif not caught:
            unexplained += 1
            print(f"SURVIVED {function}: {change}")
    for why, count in excused.items():
        print(f"{count:4} equivalent: {why}")
    killed = sum(caught for _, _, caught in results)
    print(f"{len(results)} mutants: {killed} caught, {excused.total()} equivalent, {unexplained} unexplained")
    return 1 if unexplained else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
