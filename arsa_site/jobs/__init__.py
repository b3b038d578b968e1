"""Background jobs: the queue, which is a database table, and the workers that run them."""
