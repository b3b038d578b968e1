"""The commands `arsa score` and `arsa evaluate`."""
