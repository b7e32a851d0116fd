"""Score curves: one base (`kind`, `report`, `display`), and the kinds built on it."""
