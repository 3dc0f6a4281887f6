"""Earlier films from the PACS."""
