"""Speed, as ratios to peers measured in the same run. Run by hand: `tests/run benchmarks`."""
