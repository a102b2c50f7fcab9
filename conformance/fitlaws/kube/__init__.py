"""The `kube:` target: a scheduler's own program, on a private control plane. See docs/kube.md."""
