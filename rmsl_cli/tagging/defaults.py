"""The defaults that the help of `rmsl-tag` shows, apart from the code that is slow to load."""

DEFAULT_VIEWS = "dinov2"
NAMES_VIEWS = "siglip"
# A fixed port can be forwarded before the command starts.
DEFAULT_PORT = 8642
