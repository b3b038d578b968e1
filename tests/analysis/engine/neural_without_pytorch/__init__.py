"""Tests of `analysis.engine.neural` that run without the extra `neural`. Those that need it are in tests/neural."""
