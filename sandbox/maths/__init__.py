"""Vectors, rotations, noise, random numbers, colours and ODE solvers."""
