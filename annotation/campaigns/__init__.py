"""Labelling campaigns: their lifecycle, leases, final labels and agreement reports."""
