"""Photos to views."""
