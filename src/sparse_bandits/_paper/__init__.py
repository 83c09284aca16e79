"""This package holds all that concerns the paper: its audit, figures, pages and article."""
