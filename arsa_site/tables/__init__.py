"""Read and write tabular files, without Django. The entry points are `reader.open_table` and `writer.FORMATS`."""
