"""Pages about the PACS: earlier films, withdrawn reports and the connection."""
