"""Import this before Ray: no reproducer needs a cluster, and none may start one."""

import os

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_SERVE_USE_COMPACT_SCHEDULING_STRATEGY"] = "1"
os.environ["RAY_SERVE_USE_PACK_SCHEDULING_STRATEGY"] = "1"


def report(reproduced, observation):
    print(f"{'REPRODUCED' if reproduced else 'not reproduced'}: {observation}")


def error_of(action):
    try:
        action()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return "no error"
