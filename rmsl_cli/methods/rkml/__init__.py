"""RKML (Feng, Jin and Jain, ICCV 2013) and its variants RLML and RKMLH."""
