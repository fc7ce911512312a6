"""Annotation models that RKML is compared with."""
