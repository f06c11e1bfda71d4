"""Plumbing that the rest shares: argument checks, caching, progress, documents and distances."""
