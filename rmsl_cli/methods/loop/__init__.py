"""The labelling loop: learning from single answers, choosing questions, and audits."""
