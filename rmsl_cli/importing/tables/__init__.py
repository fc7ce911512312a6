"""Tables in any format, and what their columns mean."""
