from .loading import LoadReport as LoadReport
from .loading import load_literature as load_literature
from .manifest import LibraryError as LibraryError
from .manifest import library_size as library_size
from .manifest import loaded_files as loaded_files
from .opening import open_library as open_library
from .sample import open_sample as open_sample
from .source import Library as Library
