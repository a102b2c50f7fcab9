#!/usr/bin/env bash
# gofmt on all Go, and go vet on each module. Vetting compiles a module's dependencies, so those of the
# heavy targets are vetted apart, with the argument `heavy`.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0 GOFLAGS="-trimpath -buildvcs=false" # As the targets are built, to share Go's cache.

unformatted=$(gofmt -l conformance examples reproducers)
[ -z "$unformatted" ] || { echo "gofmt would change: $unformatted" >&2; exit 1; }

find conformance examples reproducers -name go.mod | sort | while read -r module; do
    case $module in */kubernetes/* | */kueue/* | */volcano/*) weight=heavy ;; *) weight=light ;; esac
    [ "$weight" = "${1:-light}" ] || continue
    compgen -G "${module%/*}/*.go" >/dev/null || continue # It only pins a program.
    echo "go vet ${module%/*}"
    go -C "${module%/*}" vet ./...
done
