"""Jobs of 4.3 and 0.8 cores run together under `--maxCores 5`, though 4.2 and 0.9 do not."""

from _common import batch_system, issue, report, starts


def together(*jobs):
    with batch_system(max_cores=5) as system:
        return all(starts(system, issue(system, cores)) for cores in jobs)


fault, control = together(4.3, 0.8), together(4.2, 0.9)
report(fault and not control, f"on 5 cores, 4.3 and 0.8 run together: {fault}; 4.2 and 0.9: {control}")
