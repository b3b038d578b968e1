"""The health check and the request log, for server administrators."""
