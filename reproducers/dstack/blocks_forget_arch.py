"""An ARM instance that is split into blocks is matched as x86."""

from _common import fits, machine, report, requirements
from dstack._internal.core.models.health import HealthStatus
from dstack._internal.core.models.instances import InstanceStatus
from dstack._internal.core.models.profiles import Profile
from dstack._internal.server.models import InstanceModel
from dstack._internal.server.services.instances import get_shared_instances_with_offers

arm = machine("arm")
instance = InstanceModel(
    offer=arm.model_dump_json(),
    status=InstanceStatus.IDLE,
    health=HealthStatus.HEALTHY,
    unreachable=False,
    total_blocks=2,
    busy_blocks=0,
)
whole, blocks = [], []
for cpu in ("arm:2..", "x86:2.."):
    if fits(requirements(cpu=cpu), arm):
        whole.append(cpu)
    if get_shared_instances_with_offers([instance], Profile(name="default"), requirements(cpu=cpu)):
        blocks.append(cpu)
report(whole != blocks, f"the whole ARM machine fits {whole}, and its blocks fit {blocks}")
