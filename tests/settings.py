"""The site's settings, in a throwaway home and cut off from the developer's own services."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("NCBI_")] + [
    "DATABASE_URL",
    "REDIS_URL",
    "MIR_HOSTS",
]:
    os.environ.pop(name, None)
os.environ["MIR_HOME"] = tempfile.mkdtemp(prefix="mir-test-")
# Child processes escape the block on sockets, so every outside address is turned to a closed port.
for name in ("NCBI_BASE_URL", "MIR_MESH_URL", "MIR_SEMANTIC_NETWORK_URL", "MIR_PUBMED_FILES_URL"):
    os.environ[name] = "http://127.0.0.1:9/"
os.environ["MIR_DEBUG"] = "1"
atexit.register(shutil.rmtree, os.environ["MIR_HOME"], ignore_errors=True)

if os.environ.get("MIR_TEST_SERVICES"):
    from tests.services import Postgres, Redis

    for variable, server in (("DATABASE_URL", Postgres()), ("REDIS_URL", Redis())):
        os.environ[variable] = server.start().url
        atexit.register(server.remove)

from mir_web.settings import *  # noqa: E402, F403
from mir_web.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": os.environ["MIR_HOME"] + "/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
