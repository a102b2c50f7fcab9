"""What fitlaws can judge. Importing this registers each operation, with its laws and mutants."""

from importlib import import_module

# A check runs the operations in this order.
_MODULES = """
    cluster.has_resource.operation cluster.has_resource.laws
    cluster.enforce.operation
    terms.operation terms.mutants
    cluster.history.operation cluster.history.placement cluster.history.progress
    cluster.features
    cluster.mutants.queue cluster.mutants.arithmetic cluster.mutants.comparisons
    cluster.mutants.enforcer cluster.mutants.ledger
    quantities.operation quantities.mutants
    specs.spec.operation specs.spec.mutants
    specs.match.operation specs.match.mutants
    specs.upgrade.operation specs.upgrade.laws
"""
for _name in _MODULES.split():
    import_module(f"{__name__}.{_name}")
