"""The scaler wants two nodes of 1 core for jobs of 0.9 and 0.1, and of 4 cores for twenty jobs of 0.2."""

from _common import report
from toil.provisioners.abstractProvisioner import Shape
from toil.provisioners.clusterScaler import binPacking


def nodes_for(cores, jobs):
    node = Shape(3600, 2**34, cores, 2**34, False)
    needed, _ = binPacking([node], [Shape(3600, 2**20, job, 2**20, False) for job in jobs], 1800)
    return needed[node]


counts = nodes_for(1, [0.9, 0.1]), nodes_for(4, [0.2] * 20), nodes_for(1, [0.5, 0.5])
report(
    counts == (2, 2, 1),
    "nodes for 0.9 + 0.1 on 1: {}; 20 of 0.2 on 4: {}; 0.5 + 0.5 on 1: {}".format(*counts),
)
