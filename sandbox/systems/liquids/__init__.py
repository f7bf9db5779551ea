"""Liquids. A scene lists them among its forces, as `fluid`."""
