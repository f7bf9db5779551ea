"""Grains: hard spheres that pile up. A scene lists them among its forces."""
