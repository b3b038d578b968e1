"""Reading and writing model files, as docs/model-files.md specifies them."""
