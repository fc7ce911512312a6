"""The store of finished work, and the keys that it is kept under."""
