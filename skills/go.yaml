name: go
version: 1.0.0
description: Go builds, modules, tests, panics and races.
triggers: [golang, go.mod, go.sum, goroutine, go build, go test, go vet, go mod, golangci-lint, ".go:"]
prompt: |
  In a panic, read the first goroutine down to the first frame in the project's module. In a race report, name both accesses.
  `[build failed]` in test output points to a compiler error above it.
  Change go.mod and go.sum through `go get` and `go mod tidy`, never by hand, and do not turn checksum checks off.
  Return errors wrapped with `%w` and do not discard them. Fix a race with synchronisation, not with a sleep.
