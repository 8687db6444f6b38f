"""Gradebooks to export to, and services to grade on."""
