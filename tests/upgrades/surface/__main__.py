import sys

from citewell.server.app import create_app
from tests.upgrades.surface.reading import read
from tests.upgrades.surface.record import RECORD, update

if found := update(RECORD, read(create_app(None))):
    sys.exit("\n".join([f"{RECORD.name} is unchanged, because these break what has been released:", *found]))
print(f"{RECORD.name} is up to date.")
