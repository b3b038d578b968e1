"""Jobs that use a model to order campaigns, give hints and find label issues."""
