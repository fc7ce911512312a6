"""The benchmarks behind the figures in docs/results.md. scripts/bench.py finds and runs them.

Each module has a docstring, whose first line is its summary, and two functions.
`add_arguments(parser)` declares its options. `run(args)` yields `Figure`s, and may fill the empty
folder `args.scratch`. One that only runs commands, or uses the documented Python names, works
beside any commit that has those.
"""
