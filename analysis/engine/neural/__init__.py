"""The methods that need the extra `neural`.

The modules `extra`, `hub`, `label_mapping`, `model_cards` and `nearest` can be imported without it.
"""
