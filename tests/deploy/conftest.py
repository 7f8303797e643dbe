from tests.processes.conftest import extract, site  # noqa: F401
