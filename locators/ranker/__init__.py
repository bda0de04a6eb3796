"""Learned weights over lexical features, with no encoder."""
