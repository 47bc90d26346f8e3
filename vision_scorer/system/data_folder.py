"""The folder that holds the match database, the access token and the certificate."""

import os
from pathlib import Path

DATA_VARIABLE = "CROKINOLE_DATA"
DATABASE_FILE, TOKEN_FILE = "matches.sqlite3", "access-token"
CERTIFICATE_FILE = "certificate-and-key.pem"


def data_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """The folder given, or else the one in the environment, or else the user's own."""
    import platformdirs  # here, since the phone app reads the names above and does not have it

    chosen = given or os.environ.get(DATA_VARIABLE)
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("crokinole-scorer", False)
