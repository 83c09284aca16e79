"""This package finds the arm that a policy asks for."""
