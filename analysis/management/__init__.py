"""The code behind the commands `arsa score` and `arsa evaluate`, which need no database."""
