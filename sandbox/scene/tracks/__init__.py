"""Keyframes: values that follow the time."""
