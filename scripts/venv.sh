# shellcheck shell=bash
# Sourced by the other scripts. Sets $root, and keeps $root/.venv in step with pyproject.toml.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

if ! cmp -s "$root/pyproject.toml" "$root/.venv/installed.toml"; then
    echo "Installing fitlaws into $root/.venv" >&2
    if [ ! -x "$root/.venv/bin/python" ]; then
        for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 ""; do
            if [ -z "$python" ]; then
                echo "fitlaws needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
                exit 2
            fi
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -m venv "$root/.venv" || { rm -rf "$root/.venv"; exit 2; }
    fi
    if ! "$root/.venv/bin/python" -c 'import uv' 2>/dev/null; then
        "$root/.venv/bin/python" -m pip install --quiet uv >&2
    fi
    "$root/.venv/bin/python" -m uv pip install --quiet --editable "$root" >&2
    cp "$root/pyproject.toml" "$root/.venv/installed.toml"
fi
