site_name: rmsl
strict: true
# So that site/index.html opens from the disk, with no server.
use_directory_urls: false
hooks: [scripts/site_hooks.py]

theme:
  name: mkdocs
  # Highlighting would load scripts from another site.
  highlightjs: false
  navigation_depth: 3
extra_css: [docs/site.css]
# The search needs a server.
plugins: []

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /results/

# The hooks make these paths start at the repository's root.
nav:
  - Home: README.md
  - Tutorials:
      - Reproduce a table: docs/tutorials/reproduce-a-table.md
      - From your method to a paper: docs/tutorials/compare-your-method.md
      - Tag your photos: docs/tutorials/tag-your-photos.md
  - Guides:
      - docs/running.md
      - docs/outputs.md
      - docs/methods.md
      - docs/datasets.md
      - docs/plans.md
      - docs/importing.md
      - docs/features.md
      - docs/tagging.md
      - docs/extending.md
      - docs/python.md
  - Results: docs/results.md
  - Reference:
      - Contents: docs/reference/README.md
      - docs/reference/commands.md
      - docs/reference/keys.md
      - docs/reference/methods.md
      - docs/reference/measures.md
      - docs/reference/datasets.md
      - docs/reference/experiments.md
      - docs/reference/python.md
      - docs/reference/limits.md
  - Contributing:
      - CONTRIBUTING.md
      - CHANGELOG.md
      - docs/architecture.md
