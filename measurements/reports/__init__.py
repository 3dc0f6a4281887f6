"""What people read: overlays, charts, the PDF, and exports."""
