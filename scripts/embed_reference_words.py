"""Write the reference words' vectors that the package holds, for each SigLIP that has a name."""

import argparse

import numpy as np

from rmsl_cli.features.views import Options, plan_views
from rmsl_cli.methods.loop.reference_words import VECTORS_FILE, WORDS
from rmsl_cli.utils.archives import write_arrays


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    options = Options()
    vectors = {
        encoder.recipe["sha256"]: encoder.embed(WORDS, options.workspace).astype(np.float16)
        for encoder in plan_views(["siglip", "siglip2"], options).values()
    }
    write_arrays(VECTORS_FILE, vectors)


if __name__ == "__main__":
    main()
