"""The shared base of every app's REST API, which `docs/api.md` documents."""
