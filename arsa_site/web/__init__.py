"""Pagination, downloads and template filters, which the pages of every app share."""
