"""This package builds the article. Python formats its numbers, and Typst typesets text/."""
