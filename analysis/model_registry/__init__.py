"""Saved models, allowed pretrained models, and cached embeddings."""
