"""This package draws the paper's diagrams, the findings and the leaderboard."""
