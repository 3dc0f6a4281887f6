"""Everything clinical: measuring films, following curves and raising alerts."""
