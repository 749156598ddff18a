"""Files: read as people save them, and written whole or not at all."""
