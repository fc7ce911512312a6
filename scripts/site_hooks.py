"""MkDocs hooks that give the site the layout of the repository.

A link then works both on the site and in the Markdown. README.md becomes the home page, and the
files and folders that the manual links to, such as those under results/, are copied beside it.
"""

import re
import shutil
from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
_LOCAL_LINK = re.compile(r"\]\((?!https?:|#)([^)#]+)")


def on_files(files, config):
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    targets = {*pages, *(ROOT / sheet for sheet in config.extra_css)}
    for page in pages:
        for link in _LOCAL_LINK.findall(page.read_text(encoding="utf-8")):
            targets.add((page.parent / link).resolve())

    folders = {target for target in targets if target.is_dir()}
    paths = {target for target in targets if target.is_file()}
    for folder in folders:
        paths.update(_files_in(folder))

    site_files = [file for file in files if file.src_dir != config.docs_dir]  # the theme's
    for path in sorted(paths):
        site_files.append(File(_name(path), str(ROOT), config.site_dir, config.use_directory_urls))
    for folder in sorted(folders):
        name = _name(folder / "index.md")
        site_files.append(File.generated(config, name, content=_listing(folder)))
    return Files(site_files)


def on_page_markdown(markdown, page, config, files):
    """Point each link to a folder at the page that lists its files."""
    here = (ROOT / page.file.src_uri).parent

    def repointed(link):
        is_folder = (here / link[1]).is_dir()
        return f"{link[0]}/index.md" if is_folder else link[0]

    return _LOCAL_LINK.sub(repointed, markdown)


def on_post_build(config):
    """Put back the Markdown tables that a report links to, which MkDocs turned into pages."""
    site = Path(config.site_dir)
    for report in site.glob("results/**/report.html"):
        for table in (ROOT / report.parent.relative_to(site)).glob("*.md"):
            shutil.copy(table, report.parent)


def _name(path):
    return path.relative_to(ROOT).as_posix()


def _files_in(folder):
    return sorted(path for path in folder.glob("[!.]*") if path.is_file())


def _listing(folder):
    links = [f"- [`{path.name}`]({path.name})" for path in _files_in(folder)]
    return "\n".join([f"# {_name(folder)}", "", *links])
