"""Speed and accuracy benchmarks, which `docs/benchmarks.md` describes."""
