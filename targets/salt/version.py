"""The release of Salt whose behaviour qctl follows."""
__version__ = "3007.1"
__version_info__ = (3007, 1)
