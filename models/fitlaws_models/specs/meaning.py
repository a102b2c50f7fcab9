"""What a spec asks for, once its gaps are filled."""

from __future__ import annotations

from fitlaws_models.specs.values import Range, Request, Rules, Spec


def normalise(spec: Spec, rules: Rules) -> Spec:
    """Write every default into the spec, so that a later change of defaults cannot change its meaning."""
    groups = spec.groups
    if rules.group_defaults:
        groups = tuple(_with_defaults(group, rules) for group in groups)
    return Spec(_with_defaults(spec.request, rules), groups)


def demand(spec: Spec, rules: Rules) -> tuple[Request, ...]:
    """One request for each group, or the spec's own if it has no groups."""
    spec = normalise(spec, rules)
    return spec.groups or (spec.request,)


def _with_defaults(request: Request, rules: Rules) -> Request:
    return Request({kind: _need(request, kind, rules) for kind in rules.kinds}, request.attributes)


def _need(request: Request, kind: str, rules: Rules) -> Range:
    if kind in request.resources:
        return request.resources[kind] or rules.kinds[kind].null
    if any(rules.describes.get(name) == kind for name in (*request.resources, *request.attributes)):
        return rules.kinds[kind].implied
    return rules.kinds[kind].default
