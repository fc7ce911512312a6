"""Where a dataset is published, as the `get` section of its config says."""

from dataclasses import dataclass, field


@dataclass
class Download:
    """One file of a dataset.

    Attributes
    ----------
    name : str
        Its official file name, under which it is kept and looked for in a mirror.
    holds : str
        What is in it, and who publishes it, for the notice.
    urls : list of str
        Its addresses, in the order in which they are tried.
    bytes : int or None
        Its size, if that is known. Without a checksum this is an estimate.
    checksum : str or None
        An algorithm of `hashlib` and the digest, as in ``md5:a23d...``.
    instead_of : list of str
        The names of other downloads whose content it also holds. It is then used only if one of
        those cannot be had, or if it is at hand and they are not.
    """

    name: str
    holds: str
    urls: list[str]
    bytes: int | None = None
    checksum: str | None = None
    instead_of: list[str] = field(default_factory=list)


@dataclass
class Origin:
    """All that `rmsl-data get` needs to know of a dataset.

    Attributes
    ----------
    importer : str
        The kind of `rmsl-data import` that reads the downloads.
    authors, terms : str
        Who made the dataset, and under which terms it may be used.
    train, test : int
        The official numbers of images.
    sample : int or None
        A number of photos to suggest to those who cannot wait for all.
    views : list of str
        The views to make from its photos unless others are named; none if it has no photos.
    feature_bytes : int
        About how much its published features take in the file. They are first unpacked beside it.
    """

    importer: str
    authors: str
    terms: str
    train: int
    test: int
    sample: int | None = None
    views: list[str] = field(default_factory=list)
    downloads: list[Download] = field(default_factory=list)
    feature_bytes: int = 0

    @property
    def n_images(self) -> int:
        """The official size."""
        return self.train + self.test
