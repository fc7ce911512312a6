"""Views from dense SIFT: bags of words, LLC and Fisher vectors."""
