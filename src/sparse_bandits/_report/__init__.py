"""Figures, published tables, notebooks and pages. They read tables and never simulate."""
