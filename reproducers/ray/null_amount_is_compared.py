"""Ray 1.12.1: Serve accepts a resource of None, then compares it with 0. Needs Python 3.9."""

from unittest.mock import Mock

from _offline import error_of, report
from ray.serve.config import DeploymentConfig, ReplicaConfig
from ray.serve.deployment_state import DeploymentReplica
from ray.serve.version import DeploymentVersion

# With any of the built-in amounts at 0, the first comparison stops short of the None.
options = {"resources": {"x": None}, "num_gpus": 1, "memory": 1, "object_store_memory": 1}
info = Mock(
    deployment_config=DeploymentConfig(), replica_config=ReplicaConfig("app.f", ray_actor_options=options)
)
version = DeploymentVersion("1")
replica = DeploymentReplica("controller", False, "app#1", "app", version, "namespace")

error = error_of(lambda: replica.start(info, version))
report("'>' not supported between instances of 'NoneType' and 'int'" in error, error)
